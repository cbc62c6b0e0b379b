// The live Split of a page that has no server. Each tokenizer runs in a worker of its own (cutting.js), so a large one
// delays neither typing nor the others. browser_tokenizer.py writes the markup, with the first text already cut.
{
  const MOST_FILE_MB = 10;
  const BATCH_CHARACTERS = 10_000; // Of a file, between which a worker can answer the keyboard.
  const WAIT_FOR_OTHERS_MS = 30;
  const NOTICE_AFTER_MS = 400;
  const GIVE_UP_AFTER_MS = 120_000;
  const MOST_LINK_BYTES = 2_000_000; // Once it is unpacked.

  const section = /** @type {HTMLElement} */ (document.querySelector(".tl-live"));
  const part = (/** @type {string} */ name) => /** @type {HTMLElement} */ (section.querySelector(`.tl-live-${name}`));
  const box = /** @type {HTMLTextAreaElement} */ (part("text"));
  const chooser = /** @type {HTMLInputElement} */ (part("chooser"));
  const cards = /** @type {HTMLElement} */ (section.querySelector(".tl-cards"));
  const legend = /** @type {HTMLElement} */ (section.querySelector(".tl-legend"));
  /** @typedef {{name: string, label: string, colour: string, note?: string | null, canBeSaved?: boolean}} Description */
  /**
   * @typedef {object} Settings
   * @property {string} code The worker's, compressed.
   * @property {string[]} options
   * @property {string[]} colours
   * @property {Description[]} tokenizers
   * @property {{page: number, text: number, link: number}} limits In characters.
   * @property {{legend: Record<string, string>, meanings: Record<string, string>, losesText: string, notNfc: string}} wording
   */
  /** @type {Settings} */
  const data = JSON.parse(part("data").textContent ?? "");
  const { page: PAGE_CHARACTERS, text: MOST_CHARACTERS } = data.limits;
  const { wording } = data;

  /**
   * @param {string} tag
   * @param {Record<string, string>} attributes
   * @param {(Node | string)[]} children A string is text, never markup.
   */
  const make = (tag, attributes = {}, ...children) => {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  };
  const note = (/** @type {string} */ text) => make("p", { class: "tl-note" }, text);
  const problem = (/** @type {string} */ text) => make("p", { class: "tl-problem", role: "alert" }, text);
  const messageOf = (/** @type {unknown} */ error) => (error instanceof Error ? error.message : String(error));
  const whole = new Intl.NumberFormat("en").format;
  const bytesOf = (/** @type {string} */ base64) => Uint8Array.from(atob(base64), pointOfByte);
  const pointOfByte = (/** @type {string} */ character) => character.charCodeAt(0);

  /** @param {number} above @param {number | null} below An exact half goes to the even digit, as in the app. */
  const ratio = (above, below) => {
    if (!above || !below) return "–";
    const value = above / below;
    return ((value * 8) % 4 === 1 ? value - 0.001 : value).toFixed(2);
  };
  const isRankable = (/** @type {Counts} */ { tokens, nonSpace, lost }) => !nonSpace || (tokens > 0 && lost / nonSpace <= 0.01);

  const workerAddress = (async () => {
    if (!globalThis.DecompressionStream || !Intl.Segmenter) throw new Error("This browser is too old to cut text. Open the page in a newer one.");
    const code = await new Response(new Blob([bytesOf(data.code)]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
    return URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  })();

  let page = 0;
  let { options } = data;
  const splitOptions = () => /** @type {SplitOptions} */ (Object.fromEntries(options.map((option) => [option, true])));
  const isAsWritten = () => box.value === box.defaultValue && page === 0 && options === data.options;
  /** @type {LiveTokenizer[]} */
  const tokenizers = [];
  /** @type {{name: string, batches: string[][]} | null} */
  let file = null;

  class LiveTokenizer {
    /** @type {Worker | undefined} */
    worker;
    /** @type {Map<number, (reply: {answer?: any, problem?: string}) => void>} */
    waiting = new Map();
    tickets = 0;
    isOpen = false;
    isCutting = false;
    /** @type {Promise<Drawn> | undefined} */
    latestCut;
    /** @type {string | undefined} Why it is out of use. */
    failure;
    /** @type {Drawn | null} */
    drawn = null;
    /** @type {Counts | string} For the reader's file, or what stands in their place. */
    fileCounts = "";

    /** @param {Description} description @param {Source | Promise<Source>} source */
    constructor(description, source) {
      this.description = description;
      const written = [...cards.children].find((card) => card.getAttribute("data-name") === description.name);
      /** The library's own cut of the text that the page came with. */
      this.firstCut = written?.cloneNode(true);
      this.card = written ?? cards.appendChild(this.cardWith(note("Loading…")));
      this.opened = this.open(source);
      this.opened.then(
        () => this.cut(),
        (error) => this.fail(messageOf(error)),
      );
    }

    /** @param {Source | Promise<Source>} source */
    async open(source) {
      const [address, given] = await Promise.all([workerAddress, source]);
      if (this.failure) throw new Error(this.failure);
      this.worker = new Worker(address);
      this.worker.onmessage = ({ data: reply }) => this.waiting.get(reply.ticket)?.(reply);
      this.worker.onerror = () => this.fail("This browser could not run it.");
      await this.ask("open", given);
      this.isOpen = true;
    }

    /** @param {keyof typeof REQUESTS} request @param {unknown[]} values @returns {Promise<any>} */
    ask(request, ...values) {
      return new Promise((resolve, reject) => {
        if (this.failure) throw new Error(this.failure);
        const ticket = this.tickets++;
        this.worker?.postMessage({ ticket, request, values });
        const timer = setTimeout(() => this.fail("It took over two minutes, and was stopped. Reload the page to use it again."), GIVE_UP_AFTER_MS);
        this.waiting.set(ticket, (reply) => {
          clearTimeout(timer);
          this.waiting.delete(ticket);
          if (reply.problem) reject(new Error(reply.problem));
          else resolve(reply.answer);
        });
      });
    }

    /** @param {string} reason */
    fail(reason) {
      this.failure ??= reason;
      this.worker?.terminate();
      for (const settle of this.waiting.values()) settle({ problem: this.failure });
      this.showUnopened();
    }

    /** A tokenizer that is not running can still show the first cut, but only under the text that it is of. */
    showUnopened() {
      const reason = this.failure ? [problem(this.failure)] : [];
      if (!this.firstCut || !isAsWritten()) return this.show(reason[0] ?? note("Loading…"));
      this.drawn = null;
      const card = /** @type {Element} */ (this.firstCut.cloneNode(true));
      if (this.failure) card.append(...reason, note("The cut above was made when the page was written, and holds for this text only."));
      this.replaceCard(card);
    }

    /** Cuts what is in the box. Keys that come meanwhile are answered together afterwards. */
    async cut() {
      if (this.failure || !this.isOpen) return this.showUnopened();
      if (this.isCutting) return;
      const [text, askedPage, askedOptions] = [box.value, page, options];
      if (isTooLong(text)) return this.show();
      this.isCutting = true;
      // The cut of an earlier text stays only for a moment.
      const timer = setTimeout(() => this.show(note("Cutting…")), NOTICE_AFTER_MS);
      try {
        this.latestCut = this.ask("cut", text, page * PAGE_CHARACTERS, (page + 1) * PAGE_CHARACTERS, splitOptions());
        const drawn = await this.latestCut;
        // The cards are drawn together, since a frame for each would take longer than the cutting does.
        const others = Promise.allSettled(tokenizers.map(({ latestCut }) => latestCut));
        await Promise.race([others, new Promise((resolve) => setTimeout(resolve, WAIT_FOR_OTHERS_MS))]);
        if (!this.failure) this.showCut(drawn);
      } catch (error) {
        if (!this.failure) this.show(problem(messageOf(error)));
      }
      clearTimeout(timer);
      this.isCutting = false;
      if (text !== box.value || askedPage !== page || askedOptions !== options) this.cut();
    }

    async countFile() {
      const counted = file;
      if (!counted) return;
      /** @type {Counts} */
      const sums = { tokens: 0, characters: 0, nonSpace: 0, lost: 0 };
      const report = (/** @type {Counts | string} */ counts) => {
        if (file !== counted) return;
        this.fileCounts = counts;
        showFile();
      };
      try {
        report("Loading…");
        await this.opened;
        for (const [index, batch] of counted.batches.entries()) {
          if (file !== counted) return;
          report(`Counting… ${Math.floor((100 * index) / counted.batches.length)}%`);
          /** @type {Counts} */
          const counts = await this.ask("count", batch, splitOptions().specials_as_text);
          for (const key of /** @type {(keyof Counts)[]} */ (Object.keys(sums))) sums[key] += counts[key];
        }
        report(sums);
      } catch (error) {
        report(messageOf(error));
      }
    }

    name() {
      const { colour, label } = this.description;
      return [make("span", { class: "tl-dot", style: `background:${colour}` }), make("bdi", {}, label)];
    }

    /** @param {Drawn} drawn A key changes few segments, so only those are replaced. That also keeps the card's scrolling. */
    showCut(drawn) {
      if (!this.drawn) {
        const label = `Cut by ${this.description.label}. Arrow keys step through it.`;
        this.replaceCard(this.cardWith(make("div", { class: "tl-text", "data-live": "", tabindex: "0", role: "group", "aria-label": label }), figures(drawn)));
      }
      this.closeTooltip();
      const text = /** @type {HTMLElement} */ (this.card.querySelector(".tl-text"));
      showSegments(text, drawn.spans);
      text.dataset.start = String(drawn.start);
      text.toggleAttribute("data-crowded", drawn.marks.includes("lifted"));
      this.card.setAttribute("data-tokens", drawn.vocabulary);
      const shown = [...this.card.querySelectorAll(".tl-figures > div")];
      for (const [index, figure] of [...figures(drawn).children].entries()) {
        if (!figure.isEqualNode(shown[index])) shown[index].replaceWith(figure);
      }
      this.drawn = drawn;
      showComparison();
    }

    /** @param {Node[]} content */
    cardWith(...content) {
      const { name, colour, note: remark } = this.description;
      const attributes = { class: "tl-card", style: `--own:${colour}`, "data-name": name, "data-tokens": "{}" };
      return make("section", attributes, make("header", {}, make("h2", {}, ...this.name())), ...content, ...(remark ? [note(remark)] : []));
    }

    /** @param {Node[]} content It stands in place of a cut. */
    show(...content) {
      this.drawn = null;
      this.replaceCard(this.cardWith(...content));
    }

    /** @param {Element} card */
    replaceCard(card) {
      this.closeTooltip();
      this.card.replaceWith(card);
      this.card = card;
      showComparison();
    }

    /** This is how split.js learns that what it points at may go. */
    closeTooltip() {
      if (this.card.querySelector(".lit")) this.card.dispatchEvent(new Event("focusout", { bubbles: true }));
    }
  }

  const isTooLong = (/** @type {string} */ text) => text.length > MOST_CHARACTERS && [...text].length > MOST_CHARACTERS;

  /** @param {Drawn} drawn */
  const figures = ({ counts, tokens, words, comesBack }) => {
    const values = {
      tokens: whole(tokens),
      "chars per token": ratio(words === 0 ? 0 : counts.characters, tokens),
      "tokens per word": ratio(tokens, words),
      "lost characters": whole(counts.lost),
      "text comes back": comesBack,
    };
    const items = Object.entries(values).map(([name, value]) => {
      const item = make("div", { title: wording.meanings[name] }, make("dt", {}, value === "1" ? name.slice(0, -1) : name), make("dd", {}, value));
      if (name === "lost characters" && counts.lost) item.className = "bad";
      return item;
    });
    return make("dl", { class: "tl-figures" }, ...items);
  };

  const losesTextTag = () => make("span", { class: "tl-tag bad", title: wording.losesText }, "loses text");

  /** What depends on all the cards: the legend, and which has the fewest tokens. */
  const showComparison = () => {
    const has = (/** @type {string} */ mark) => tokenizers.some(({ drawn, card }) => (drawn ? drawn.marks.includes(mark) : card.querySelector(`.tl-text > .${mark}`)));
    const shown = Object.entries(wording.legend).filter(([mark]) => has(mark));
    const entries = shown.map(([, entry]) => `<span>${entry}</span>`).join("");
    if (legend.innerHTML !== entries) legend.innerHTML = entries;
    const rivals = tokenizers.flatMap(({ drawn }) => (drawn?.tokens && drawn.words !== 0 && isRankable(drawn.counts) ? [drawn.tokens] : []));
    // One that still shows its first cut may be the winner, and its tag says so.
    const isKnown = tokenizers.every(({ drawn, card }) => drawn || !card.querySelector(".tl-text"));
    const fewest = isKnown && new Set(rivals).size > 1 ? Math.min(...rivals) : null;
    for (const { drawn, card } of tokenizers) {
      if (!drawn) continue;
      const tag = !isRankable(drawn.counts) ? losesTextTag() : drawn.tokens === fewest ? make("span", { class: "tl-tag" }, "fewest tokens here") : null;
      const earlier = card.querySelector(".tl-tag");
      if (tag?.isEqualNode(earlier)) continue;
      earlier?.remove();
      if (tag) card.firstElementChild?.append(tag);
    }
  };

  /** What depends on the text alone: its pages, and any remark on it. */
  const showText = () => {
    const length = [...box.value].length;
    const pages = length > MOST_CHARACTERS ? 1 : Math.max(Math.ceil(length / PAGE_CHARACTERS), 1);
    page = Math.min(Math.max(page, 0), pages - 1);
    const [earlier, place, later] = part("pager").children;
    part("pager").style.display = pages > 1 ? "" : "none";
    place.textContent = `Characters ${whole(page * PAGE_CHARACTERS + 1)} to ${whole(Math.min((page + 1) * PAGE_CHARACTERS, length))} of ${whole(length)}. The figures count them all.`;
    earlier.ariaDisabled = page === 0 ? "true" : null;
    later.ariaDisabled = page === pages - 1 ? "true" : null;

    while (legend.nextSibling !== cards) legend.nextSibling?.remove();
    if (length > MOST_CHARACTERS) {
      legend.after(problem(`This text has ${whole(length)} characters, and the box takes ${whole(MOST_CHARACTERS)}. Choose it as a file to have it counted.`));
    } else if (box.value !== box.value.normalize("NFC")) legend.after(note(wording.notNfc));
  };

  const update = () => {
    showText();
    for (const tokenizer of tokenizers) tokenizer.cut();
  };

  const showFile = () => {
    if (!file) return;
    const headings = ["Tokenizer", "Chars per token", "Tokens", "Lost characters"];
    const rows = tokenizers.map((tokenizer) => {
      const counts = tokenizer.fileCounts;
      const name = make("td", {}, ...tokenizer.name());
      if (typeof counts === "string") return make("tr", {}, name, make("td", { colspan: "3", class: "long" }, counts));
      if (!isRankable(counts)) name.append(losesTextTag());
      const cells = [ratio(counts.characters, counts.tokens), whole(counts.tokens), whole(counts.lost)];
      return make("tr", {}, name, ...cells.map((cell) => make("td", {}, cell)));
    });
    const head = make("thead", {}, make("tr", {}, ...headings.map((heading) => make("th", { scope: "col", class: "long" }, heading))));
    const table = make("table", { class: "tl-table tl-fits" }, head, make("tbody", {}, ...rows));
    part("counts").replaceChildren(
      make("div", { class: "tl-scroll", tabindex: "0", role: "group", "aria-label": "Your file" }, table),
      make("p", { class: "tl-note" }, make("bdi", {}, file.name), ", counted line by line. More characters per token is cheaper."),
    );
  };

  /** @param {File} chosen Its lines that are not blank, in batches. */
  const readBatches = async (chosen) => {
    if (chosen.size > MOST_FILE_MB * 2 ** 20) throw new Error(`${chosen.name} is over ${MOST_FILE_MB} MB. Choose a part of it.`);
    const bytes = new Uint8Array(await chosen.arrayBuffer());
    const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[String(bytes.subarray(0, 2))] ?? "utf-8";
    const notText = new Error(`${chosen.name} is not plain text in UTF-8. Save it as that, and choose it again.`);
    let text;
    try {
      text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      throw notText;
    }
    if (text.includes("\0") || /^(%PDF-|\{\\rtf)/.test(text)) throw notText;
    /** @type {string[][]} */
    const batches = [];
    let room = 0;
    for (const written of text.split(/\r\n?|\n/)) {
      const line = written.trim(); // As the library reads a corpus.
      if (!line) continue;
      if (room <= 0) batches.push([]), (room = BATCH_CHARACTERS);
      batches[batches.length - 1].push(line);
      room -= line.length;
    }
    if (!batches.length) throw new Error(`${chosen.name} holds no text.`);
    return batches;
  };

  let filesChosen = 0;

  /** @param {File[]} chosen */
  const countFile = async (chosen) => {
    if (!chosen.length) return;
    const turn = ++filesChosen;
    file = null;
    try {
      if (chosen.length > 1) throw new Error("Drop one file at a time.");
      const batches = await readBatches(chosen[0]);
      if (turn !== filesChosen) return;
      file = { name: chosen[0].name, batches };
      for (const tokenizer of tokenizers) tokenizer.countFile();
    } catch (error) {
      if (turn === filesChosen) part("counts").replaceChildren(problem(messageOf(error)));
    }
    part("counts").scrollIntoView({ block: "nearest" });
  };

  /** @param {string} name */
  const remove = (name) => {
    const index = tokenizers.findIndex(({ description }) => description.name === name);
    if (index < 0) return;
    const [removed] = tokenizers.splice(index, 1);
    removed.fail(`${name} was removed.`);
    removed.card.remove();
    showFile();
  };

  /** @param {string} text */
  const setText = (text) => {
    box.value = text;
    page = 0;
    part("link").replaceChildren();
    update();
  };

  // Links are those of links.py. This page takes their text and options.

  /** @returns {Promise<Json>} The settings in the address. The fragment wins over a hand-written query. */
  const readLink = async () => {
    const [, version, packed] = /^#v(\d+)\.(.*)/.exec(location.hash) ?? [];
    if (!version) {
      const query = new URLSearchParams(location.search);
      const listOf = (/** @type {string} */ key) => query.getAll(key).flatMap((given) => given.split(",").map((item) => item.trim())).filter(Boolean);
      return Object.fromEntries([...query].map(([key, value]) => [key, ["tokenizers", "languages", "options"].includes(key) ? listOf(key) : value]));
    }
    if (version !== "1") throw new Error("This link was made by a newer release of tokenloupe.");
    if (packed.length > data.limits.link) throw new Error(`This link is over the limit of ${whole(data.limits.link)} characters.`);
    const isText = (/** @type {unknown} */ value) => typeof value === "string";
    try {
      const bytes = bytesOf(decodeURIComponent(packed).replaceAll("-", "+").replaceAll("_", "/"));
      let size = 0;
      const limited = new TransformStream({
        transform: (chunk, next) => ((size += chunk.length) > MOST_LINK_BYTES ? next.error() : next.enqueue(chunk)),
      });
      const state = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited)).json();
      if (isText(state.text ?? "") && [state.options, state.tokenizers, state.languages].every((list) => (list ?? []).every(isText))) return state;
    } catch {
      // Whatever the cause, the reader can do only one thing about it.
    }
    throw new Error("This link is damaged. It may have been cut short when it was copied.");
  };

  /** @returns {Promise<Json>} */
  const followLink = async () => {
    try {
      const state = await readLink();
      if (state.options || typeof state.text === "string") {
        options = state.options ?? data.options;
        setText(state.text ?? box.value);
      }
      return state;
    } catch (error) {
      part("link").replaceChildren(problem(messageOf(error)));
      return {};
    }
  };

  const copyLink = async () => {
    const state = { tab: "split", tokenizers: tokenizers.map(({ description }) => description.name), text: box.value, options };
    const deflated = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
    const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
    const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const packed = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    if (packed.length > data.limits.link || isTooLong(box.value)) {
      return part("link").replaceChildren(problem(`This is too much for a link, which holds ${whole(data.limits.link)} characters after compression. Shorten the text.`));
    }
    // A Space's query may hold its own signed parameters.
    const link = `${location.href.split(/[?#]/)[0]}#v1.${packed}`;
    const reach = location.protocol === "file:" ? " This page is a file on your device, so the link opens only there." : "";
    try {
      await navigator.clipboard.writeText(link);
      part("link").replaceChildren(note(`The link is copied.${reach}`));
    } catch {
      // A frame on another site is often refused the clipboard.
      const shown = make("pre", { class: "tl-snippet", tabindex: "0" }, link);
      part("link").replaceChildren(note(`Copy this link.${reach}`), shown);
      getSelection()?.selectAllChildren(shown);
    }
  };

  /** @param {Description} description @param {Promise<Source>} source */
  const offerToSave = ({ label }, source) => {
    const button = make("button", { type: "button" }, "Save ", make("bdi", {}, label), " (zip)");
    button.addEventListener("click", async () => {
      try {
        const address = URL.createObjectURL(new Blob([bytesOf((await source).zip ?? "")], { type: "application/zip" }));
        make("a", { href: address, download: `${label}.zip` }).click();
        setTimeout(() => URL.revokeObjectURL(address), 60_000);
      } catch (error) {
        part("link").replaceChildren(problem(messageOf(error)));
      }
    });
    part("actions").append(button);
  };

  /** @type {((source: Source) => void)[]} The vocabularies follow this script, each in one of its own. */
  const arrivals = [];
  for (const description of data.tokenizers) {
    /** @type {Promise<Source>} */
    const source = new Promise((resolve, reject) => {
      arrivals.push(resolve);
      addEventListener("load", () => reject(new Error("Its vocabulary is missing, so this file may have been cut short.")));
    });
    tokenizers.push(new LiveTokenizer(description, source));
    if (description.canBeSaved) offerToSave(description, source);
  }

  box.addEventListener("input", () => {
    page = Math.floor([...box.value.slice(0, Math.max(box.selectionEnd - 1, 0))].length / PAGE_CHARACTERS);
    part("link").replaceChildren();
    update();
  });
  for (const button of part("pager").querySelectorAll("button")) {
    button.addEventListener("click", () => {
      page += Number(button.value);
      update();
    });
  }
  chooser.addEventListener("change", () => {
    countFile([...(chooser.files ?? [])]);
    chooser.value = ""; // So that the same file can be chosen again, once it is edited.
  });
  part("choose").addEventListener("click", () => chooser.click());
  for (const type of /** @type {const} */ (["dragover", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (type === "drop") countFile([...event.dataTransfer.files]);
    });
  }
  part("copy").addEventListener("click", copyLink);
  addEventListener("hashchange", followLink);
  // After a reload, a browser may put back what was typed. On a slow line, the reader may have typed already.
  addEventListener("pageshow", () => isAsWritten() || update());
  update();

  /** @type {any} */ (window).tokenloupe = {
    get names() {
      return tokenizers.map(({ description }) => description.name);
    },

    /** @param {string} name @param {string} text @returns {Promise<number[]>} Without BOS or EOS. */
    async encode(name, text) {
      const tokenizer = tokenizers.find(({ description }) => description.name === name);
      if (!tokenizer) throw new Error(`This page has no tokenizer named “${name}”.`);
      await tokenizer.opened;
      return tokenizer.ask("encode", text);
    },

    /**
     * Adds a tokenizer, in place of any of that name. If it cannot be used, its card says why, and the promise fails.
     * @param {string} name
     * @param {string | Source | Promise<string | Source>} given A string is a tokenizer.json.
     * @param {Partial<Description>} description
     */
    add(name, given, description = {}) {
      remove(name);
      const isFree = (/** @type {string} */ colour) => tokenizers.every((other) => other.description.colour !== colour);
      const colour = data.colours.find(isFree) ?? data.colours[0];
      const source = Promise.resolve(given).then((found) => (typeof found === "string" ? { json: found } : found));
      const added = new LiveTokenizer({ label: name, colour, ...description, name }, source);
      tokenizers.push(added);
      added.countFile();
      return added.opened;
    },

    remove,
    setText,

    /** The settings in the address with which the page was opened, by the keys of a link. */
    link: followLink(),

    /** @param {number} index @param {Source} source */
    arrive: (index, source) => arrivals[index](source),
  };
}
