// The front door's choice of tokenizers, which it fetches for the live Split, and its Languages. See front_door.py.
{
  const NAME = "\\w[\\w.-]*";
  const HUB_ID = new RegExp(`^(?<repo>${NAME}(?:/${NAME})?)(?:@(?<revision>[\\w./-]+))?(?::(?<path>[^\\\\]+))?$`);
  const HUB_URL = new RegExp(`^(?:https?://)?(?:www\\.)?(?:huggingface|hf)\\.co/(?<repo>${NAME}(?:/${NAME})??)(?:/(?:blob|resolve|raw|tree)/(?<revision>[^/?#]+)(?:/(?<path>[^?#]+?))?)?/?(?:[?#].*)?$`);
  const MAIN_FILE = "tokenizer.json";

  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const live = /** @type {any} */ (window).tokenloupe;
  /** @typedef {{name: string, label: string, aliases: string[], note: string | null, size: string, colour: string}} Offer */
  /** @type {{hub: string, catalog: Offer[], first: string[], mostTokenizers: number, mostMb: number}} */
  const door = JSON.parse(byId("front-door").textContent ?? "");
  const catalog = /** @type {HTMLSelectElement} */ (byId("catalog"));
  const hubId = /** @type {HTMLInputElement} */ (byId("hub-id"));
  const language = /** @type {HTMLSelectElement} */ (byId("language"));
  const everyLanguage = /** @type {HTMLDetailsElement} */ (byId("every-language"));

  /** @param {Element} place @param {unknown} error */
  const showProblem = (place, error) => {
    const textContent = error instanceof Error ? error.message : String(error);
    place.replaceChildren(Object.assign(document.createElement("p"), { className: "tl-problem", role: "alert", textContent }));
  };

  /** @param {string} path A file of this Space. The query is kept, since a private Space wants its pass. */
  const ownFile = async (path) => {
    const reply = await fetch(path + location.search).catch(() => null);
    if (!reply?.ok) throw new Error("A part of this page could not be fetched. Check your connection, and try again.");
    return reply.json();
  };

  /** @param {string} address @param {string} name @returns {Promise<string | null>} Null if there is no such file. */
  const hubFile = async (address, name) => {
    const outOfReach = () => Promise.reject(new Error(`${name} cannot be fetched: the Hub is out of reach.`));
    const reply = await fetch(address, { credentials: "omit" }).catch(outOfReach);
    const code = reply.headers.get("X-Error-Code");
    if (code === "RevisionNotFound") throw new Error(`${name} has no such revision.`);
    if (code === "GatedRepo") throw new Error(`${name} is gated, and this page has no sign-in. Try an open copy of it.`);
    if (code === "RepoNotFound" || [401, 403].includes(reply.status)) throw new Error(`${name} was not found on the Hub, or is private or gated.`);
    if (reply.status === 404) return null;
    if (reply.status === 429) {
      const seconds = reply.headers.get("RateLimit")?.match(/\bt=(\d+)/)?.[1];
      throw new Error(`The Hub is rate-limiting requests. Try again in ${seconds ? `${seconds} seconds` : "five minutes"}.`);
    }
    if (!reply.ok) throw new Error(`The Hub is having trouble (error ${reply.status}), so ${name} must wait.`);
    if (Number(reply.headers.get("Content-Length")) > door.mostMb * 1e6) {
      reply.body?.cancel();
      throw new Error(`${name} is over the limit of ${door.mostMb} MB.`);
    }
    return reply.text().catch(outOfReach);
  };

  /** @param {Offer} offer @returns {Promise<Source>} */
  const fromCatalog = async ({ name, label }) => {
    const { address, ...source } = await ownFile(`tokenizers/${name}.json`);
    if (!address) return source;
    const json = await hubFile(address, label);
    if (json === null) throw new Error(`${label} is no longer on the Hub.`);
    return { ...source, json };
  };

  /** @param {string} typed An id or a URL, which is only taken apart: no request goes to a host that was typed. */
  const parseAddress = (typed) => {
    const url = typed.match(HUB_URL)?.groups;
    const { repo, revision = "main", path = "" } = url ?? typed.match(HUB_ID)?.groups ?? {};
    if (!repo || path.startsWith("/") || typed.includes("..")) throw new Error(`“${typed.slice(0, 100)}” is not a Hub id. An id looks like owner/name.`);
    const address = url ? { repo, revision: decodeURIComponent(revision), path: decodeURIComponent(path) } : { repo, revision, path };
    const name = repo + (address.revision === "main" ? "" : `@${address.revision}`) + (path && `:${address.path}`);
    return { ...address, name };
  };

  /** @param {ReturnType<typeof parseAddress>} address @returns {Promise<Source>} */
  const fromHub = async ({ repo, revision, path, name }) => {
    const needsTheApp = new Error(`${name} has no ${MAIN_FILE}. Name its file, as in ${repo}:my-tokenizer.json. Other formats need the full app.`);
    if (/\.(gguf|model|txt|tiktoken|spm|safetensors|bin)$|(^|\/)vocab\.json$/i.test(path)) throw new Error(`Only a ${MAIN_FILE} opens here. Other formats need the full app.`);
    const file = path.endsWith(".json") ? path : [path, MAIN_FILE].filter(Boolean).join("/");
    const address = `${door.hub}/${repo}/resolve/${encodeURIComponent(revision)}/${file.split("/").map(encodeURIComponent).join("/")}`;
    const [json, config] = await Promise.all([hubFile(address, name), hubFile(new URL("tokenizer_config.json", address).href, name)]);
    if (json === null) throw needsTheApp;
    try {
      return { json: config ? withTokensOfConfig(json, JSON.parse(config)) : json };
    } catch {
      throw new Error(`The tokenizer files of ${name} are damaged.`);
    }
  };

  /**
   * transformers also matches the tokens that only the config lists, and so does tokenizer/formats/hugging_face.py.
   * @param {string} json @param {Json} config
   */
  const withTokensOfConfig = (json, config) => {
    const definition = JSON.parse(json.replace(/^\ufeff/, ""));
    const added = (definition.added_tokens ??= []);
    const present = new Set(added.map((/** @type {Json} */ token) => token.content));
    for (const [id, token] of Object.entries(config.added_tokens_decoder ?? {})) {
      if (token?.content && !present.has(token.content)) added.push({ special: false, normalized: !token.special, ...token, id: Number(id) });
    }
    return JSON.stringify(definition);
  };

  /** @param {string} spec As the app's catalog finds it. */
  const offerOf = (spec) => {
    const isIt = (/** @type {string} */ name) => name.toLowerCase() === spec.toLowerCase();
    return door.catalog.find(({ name, label }) => isIt(name) || isIt(label)) ?? door.catalog.find(({ aliases }) => aliases.some(isIt));
  };

  const showChosen = () => {
    /** @type {string[]} */
    const names = live.names;
    const buttons = names.map((name) => {
      const label = offerOf(name)?.label ?? name;
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: `${label} ×`, ariaLabel: `Remove ${label}` });
      button.addEventListener("click", () => {
        live.remove(name);
        showChosen();
        catalog.focus({ preventScroll: true });
      });
      return button;
    });
    byId("chosen").replaceChildren(...buttons);
    const others = door.catalog.filter(({ name }) => !names.includes(name));
    catalog.replaceChildren(new Option("Add a tokenizer…", ""), ...others.map(({ name, label, size }) => new Option(`${label} (${size})`, name)));
    byId("picker-status").replaceChildren();
  };

  /** @param {string[]} specs @returns {boolean} Whether all were taken. One that then fails says so on its card. */
  const choose = (specs) => {
    const problems = [];
    for (const spec of specs) {
      try {
        if (live.names.length >= door.mostTokenizers) throw new Error(`The page takes ${door.mostTokenizers} tokenizers at once. Remove one first.`);
        const offer = offerOf(spec);
        const address = offer ? null : parseAddress(spec);
        if (offer) live.add(offer.name, fromCatalog(offer), offer).catch(() => {});
        if (address) live.add(address.name, fromHub(address)).catch(() => {});
      } catch (error) {
        problems.push(error);
      }
    }
    showChosen();
    if (problems.length) showProblem(byId("picker-status"), problems[0]);
    return !problems.length;
  };

  /** @param {string} code @returns {Promise<{html: string, text: string}>} */
  const figuresOf = (code) => ownFile(`languages/${encodeURIComponent(code)}.json`);

  const showLanguage = async () => {
    const code = language.value;
    try {
      const { html } = await figuresOf(code);
      if (code === language.value) byId("ranking").innerHTML = html;
    } catch (error) {
      if (code === language.value) showProblem(byId("ranking"), error);
    }
  };

  /** @param {string} code */
  const cutLanguage = async (code) => {
    language.value = code;
    showLanguage();
    // A failure shows under the language, where the same file is missed.
    const figures = await figuresOf(code).catch(() => null);
    if (!figures) return;
    live.setText(figures.text);
    byId("chosen").scrollIntoView();
  };

  /** @param {{tab?: string, tokenizers?: string[], mine?: string, languages?: string[]}} link */
  const follow = (link) => {
    choose(link.tokenizers ?? door.first);
    const offered = [...language.options].map(({ value }) => value);
    language.value = [link.mine, ...(link.languages ?? [])].find((code) => code && offered.includes(code)) ?? language.value;
    showLanguage().then(() => link.tab === "languages" && byId("languages").scrollIntoView());
    if (link.tab && !["split", "languages"].includes(link.tab)) showProblem(byId("picker-status"), "This link opens a tab of the full app. Here are only its text and tokenizers.");
  };

  catalog.addEventListener("change", () => catalog.value && choose([catalog.value]));
  byId("adding").addEventListener("submit", (event) => {
    event.preventDefault();
    if (hubId.value.trim() && choose([hubId.value.trim()])) hubId.value = "";
  });
  byId("to-languages").addEventListener("click", (event) => {
    event.preventDefault(); // The fragment belongs to the link.
    byId("languages").scrollIntoView();
  });
  language.addEventListener("change", showLanguage);
  byId("cut-language").addEventListener("click", () => cutLanguage(language.value));
  everyLanguage.addEventListener("toggle", async () => {
    const place = /** @type {Element} */ (everyLanguage.lastElementChild);
    if (!everyLanguage.open || place.querySelector("table")) return;
    place.textContent = "Loading…";
    try {
      place.innerHTML = (await figuresOf("all")).html;
    } catch (error) {
      showProblem(place, error);
    }
  });
  everyLanguage.addEventListener("click", (event) => {
    const code = /** @type {Element} */ (event.target).closest("[data-language]")?.getAttribute("data-language");
    if (code) cutLanguage(code);
  });
  addEventListener("hashchange", () => location.reload()); // Another link may name other tokenizers.
  live.link.then(follow);
}
