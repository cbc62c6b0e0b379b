// One tokenizer of the live Split, in a worker of its own: it opens the tokenizer, checks it against the probes, and
// cuts and draws text as the package `splitting` does. The tests hold the two to the same markup. It needs tokenizer.js.

/** @typedef {{id: number, raw: string, bytes: number[]}} Token */
/** @typedef {"text" | "special" | "inserted" | "unknown" | "dropped" | "skipped"} Kind */
/** @typedef {{text: string, start: number, tokens: Token[], kind: Kind, lost: number, readAs: string | null}} Segment */
/** @typedef {{raw?: boolean, bos_eos?: boolean, specials_as_text?: boolean}} SplitOptions */
/** @typedef {{tokens: number, characters: number, nonSpace: number, lost: number}} Counts */
/**
 * @typedef {object} Drawn One page of a cut text, and the figures of the whole text.
 * @property {Counts} counts Without BOS and EOS.
 * @property {number} tokens With them, if they were asked for.
 * @property {number | null} words Null for a text that is written without spaces.
 * @property {string} comesBack
 * @property {number} start
 * @property {string[]} spans The HTML of each segment.
 * @property {string[]} marks
 * @property {string} vocabulary For the tooltip, as JSON.
 */
/**
 * @typedef {object} Source Where a tokenizer is: in `packed`, in a member of `zip`, or given as `json`.
 * @property {string} [packed] As browser_tokenizer.py packs it.
 * @property {string} [zip]
 * @property {string} [json] A tokenizer.json.
 * @property {[text: string, ids: number[]][]} [probes] What `json` must give. `packed` holds its own.
 */

// Python's idea of whitespace, by which the library counts words and loss.
const WHITESPACE = /[\p{White_Space}\x1c-\x1f]/u;
const WORDS = /[^\p{White_Space}\x1c-\x1f]+/gu;
const isSpace = (/** @type {string | undefined} */ character) => WHITESPACE.test(character ?? "");
const lengthOf = (/** @type {string} */ text) => text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);

/** Which characters each token stands for, and which characters no token keeps. */
class Cutter {
  /** @param {Json} definition */
  constructor(definition) {
    this.tokenizer = new Tokenizer(definition);
    const preTokenizers = stepsOf(definition.pre_tokenizer);
    const steps = [...stepsOf(definition.normalizer), ...preTokenizers];
    const spacing = steps.find((step) => step.type === "Metaspace" || (step.type === "Replace" && step.content === "▁"));
    this.spaceMarker = spacing?.replacement ?? spacing?.content;
    this.isByteLevel = steps.some((step) => step.type === "ByteLevel");
    this.isPrecompiled = steps.some((step) => step.type === "Precompiled");
    this.preTokenizerDrops = preTokenizers.some((step) => step.behavior === "Removed" || step.type === "CharDelimiterSplit");
    this.hasByteFallback = definition.model.byte_fallback;
    this.prefix = definition.model.continuing_subword_prefix ?? "";
    this.suffix = definition.model.end_of_word_suffix ?? "";
    this.postProcessors = stepsOf(definition.post_processor);
    /** @type {Map<number, Token>} */
    this.known = new Map();
  }

  /** @param {number} id */
  token(id) {
    const raw = this.tokenizer.tokens[id] ?? "";
    const token = this.known.get(id) ?? { id, raw, bytes: this.bytesOf(raw, this.tokenizer.added.get(id)) };
    this.known.set(id, token);
    return token;
  }

  /** @param {string} raw @param {AddedToken | undefined} added */
  bytesOf(raw, added) {
    if (added) return [...UTF8.encode(added.content)];
    if (this.hasByteFallback && BYTE_TOKENS.includes(raw)) return [BYTE_TOKENS.indexOf(raw)];
    let bare = raw.startsWith(this.prefix) ? raw.slice(this.prefix.length) : raw;
    if (bare.endsWith(this.suffix)) bare = bare.slice(0, bare.length - this.suffix.length);
    bare ||= raw;
    if (this.isByteLevel) return [...bare].flatMap((character) => BYTE_OF.get(character) ?? bytesOfCharacter(character));
    return [...UTF8.encode(this.spaceMarker ? bare.replaceAll(this.spaceMarker, " ") : bare)];
  }

  /** The ids that the post-processor puts before and after a text. */
  wrapping() {
    /** @type {number[]} The text is -1. */
    let ids = [-1];
    for (const step of this.postProcessors) {
      if (step.cls) ids = [step.cls[1], ...ids, step.sep[1]];
      else if (step.single) ids = step.single.flatMap((/** @type {Json} */ part) => (part.Sequence ? ids : step.special_tokens[part.SpecialToken.id].ids));
    }
    return [ids.slice(0, ids.indexOf(-1)), ids.slice(ids.indexOf(-1) + 1)];
  }

  /** @param {string} text @param {boolean} plain */
  align(text, plain) {
    const { tokenizer } = this;
    const characters = [...text];
    const { ids, offsets, dropped } = tokenizer.encode(text, plain);
    const spans = (this.isPrecompiled && this.aroundDeletedControls(characters, ids, plain)) || offsets;
    /** @type {Set<number>} */
    const lost = new Set();
    const lose = (/** @type {number} */ start, /** @type {number} */ end) => {
      for (let position = start; position < end; position++) if (!isSpace(characters[position])) lost.add(position);
    };
    for (const [start, end] of dropped) lose(start, end);

    let [lastStart, lastEnd] = [0, 0];
    ids.forEach((id, index) => {
      let [start, end] = spans[index];
      if (id !== tokenizer.unknownId || (start === lastStart && end === lastEnd)) return;
      [lastStart, lastEnd] = [start, end];
      // Someone who types `<unk>` gets that very token, and loses nothing.
      if (characters.slice(start, end).join("").trim() === tokenizer.tokens[id]) return;
      // An accent that the normaliser composed into the unknown letter is outside its offsets.
      while (end < (spans[index + 1]?.[0] ?? characters.length) && COMBINING_CLASS.has(characters[end])) end++;
      lose(start, end);
    });
    if (this.preTokenizerDrops) for (const position of this.uncovered(text, characters, spans)) lose(position, position + 1);
    return { characters, ids, spans, lost };
  }

  /**
   * Offsets shift after a control character that a SentencePiece normaliser deletes, so take them from the text without.
   * @param {string[]} characters @param {number[]} ids @param {boolean} plain
   * @returns {Span[] | null}
   */
  aroundDeletedControls(characters, ids, plain) {
    const deleted = new Set([...new Set(characters)].filter((each) => /\p{Cc}/u.test(each) && !this.tokenizer.normalise(each)));
    if (!deleted.size) return null;
    const kept = [...characters.keys()].filter((position) => !deleted.has(characters[position]));
    const clean = this.tokenizer.encode(kept.map((position) => characters[position]).join(""), plain);
    if (String(clean.ids) !== String(ids) || clean.offsets.some(([start, end]) => start === end)) return null;
    return clean.offsets.map(([start, end]) => [kept[start], kept[end - 1] + 1]);
  }

  /** @param {string} text @param {string[]} characters @param {Span[]} spans The positions that the pre-tokenizer removed. */
  *uncovered(text, characters, spans) {
    const { tokenizer } = this;
    const isCovered = new Uint8Array(characters.length);
    for (const [start, end] of spans) isCovered.fill(1, start, end);
    let end = 0;
    for (const grapheme of graphemes(text)) {
      const [start, length] = [end, lengthOf(grapheme)];
      end += length;
      const missing = Array.from({ length }, (_, step) => start + step).filter((position) => !isCovered[position]);
      // Where the normaliser composed or deleted characters, it is they that have no offsets.
      if (!missing.length || (missing.length < length && tokenizer.normalise(grapheme) !== grapheme)) continue;
      yield* missing.filter((position) => tokenizer.normalise(`a${characters[position]}`) !== tokenizer.normalise("a"));
    }
  }

  /**
   * Give a token's leading space the space in the text. A lone space with none there was inserted.
   * @param {string[]} characters @param {number[]} ids @param {Span[]} spans
   */
  placeSpaces(characters, ids, spans) {
    let coveredTo = 0;
    spans.forEach((span, index) => {
      const { bytes } = this.token(ids[index]);
      const [start] = span;
      if (bytes[0] === 0x20 && !isSpace(characters[start])) {
        if (bytes.length === 1 && spans[index + 1]?.[0] === start) span[1] = start;
        if (start > coveredTo && isSpace(characters[start - 1])) span[0]--;
      }
      coveredTo = Math.max(coveredTo, span[1]);
    });
  }

  /**
   * The segments that start from `from` and before `to`: the shortest runs of whole graphemes that hold whole tokens.
   * @param {string} text @param {number} from @param {number} to @param {SplitOptions} options
   */
  split(text, from, to, options) {
    const { characters, ids, spans, lost } = this.align(text, options.specials_as_text ?? false);
    this.placeSpaces(characters, ids, spans);
    const [startIds, endIds] = options.bos_eos ? this.wrapping() : [[], []];
    const isLastPage = to >= characters.length;
    /** @type {(start: number) => (id: number) => Segment} */
    const wrapper = (start) => (id) => ({ text: "", start, tokens: [this.token(id)], kind: "special", lost: 0, readAs: null });
    const segments = from ? [] : startIds.map(wrapper(0));
    for (const [start, end, first, last] of segmentRanges(text, spans)) {
      if (start < from || (start >= to && !isLastPage)) continue;
      const own = characters.slice(start, end);
      const lostHere = own.filter((_, step) => lost.has(start + step)).length;
      segments.push(this.segment(own.join(""), start, ids.slice(first, last), lostHere));
    }
    if (isLastPage) segments.push(...endIds.map(wrapper(characters.length)));
    return { ids, segments, lost: lost.size, tokens: startIds.length + ids.length + endIds.length };
  }

  /** @param {string} text @param {number} start @param {number[]} ids @param {number} lost @returns {Segment} */
  segment(text, start, ids, lost) {
    const tokens = ids.map((id) => this.token(id));
    const as = (/** @type {Kind} */ kind, /** @type {string | null} */ readAs = null) => ({ text, start, tokens, kind, lost, readAs });
    if (lost) return as(ids.some((id) => id === this.tokenizer.unknownId) ? "unknown" : "dropped");
    if (!text) return as("inserted");
    if (!ids.length) return as("skipped", text === " " ? null : "");
    if (ids.some((id) => this.tokenizer.added.get(id)?.special)) return as("special");
    const read = FROM_UTF8.decode(Uint8Array.from(tokens.flatMap((token) => token.bytes)));
    return as("text", read === text || read === ` ${text}` ? null : read);
  }
}

/**
 * For each segment, where its characters and its tokens start and end. Every character and token is in just one.
 * @param {string} text @param {Span[]} spans
 */
function* segmentRanges(text, spans) {
  /** @type {number[][]} For each position, the nearest edge of a grapheme at or before it, and at or after it. */
  const [edgeBefore, edgeAfter] = [[], [0]];
  for (const grapheme of graphemes(text)) {
    const [start, end] = [edgeBefore.length, edgeBefore.length + lengthOf(grapheme)];
    while (edgeBefore.length < end) edgeBefore.push(start), edgeAfter.push(end);
  }
  const length = edgeBefore.length;
  edgeBefore.push(length);
  // For each token, the earliest start of it and of all the tokens after it.
  const earliest = spans.map(([start]) => edgeBefore[start]);
  for (let index = spans.length - 2; index >= 0; index--) earliest[index] = Math.min(earliest[index], earliest[index + 1]);

  let [start, end, first] = [0, 0, 0];
  for (let index = 0; index <= spans.length; index++) {
    while (index === first && start < (earliest[index] ?? length)) yield [start, (start = edgeAfter[start + 1]), index, index];
    if (index === spans.length) return;
    end = Math.max(end, start, edgeAfter[spans[index][1]]);
    if ((earliest[index + 1] ?? end) >= end) {
      yield [start, end, first, index + 1];
      [start, first] = [end, index + 1];
    }
  }
}

const scriptsPattern = (/** @type {string} */ names) => `[${names.replace(/(\w+) ?/g, "\\p{Script=$1}")}]`;
const UNSPACED = new RegExp(
  scriptsPattern("Han Hiragana Katakana Thai Lao Khmer Myanmar Tibetan Yi Javanese Balinese Tai_Tham Tai_Le New_Tai_Lue Tai_Viet"),
  "gu",
);

/** @param {string} text False where counting runs between whitespace would count phrases, as in Chinese or Thai. */
function isWrittenWithSpaces(text) {
  const characters = [...text];
  const step = Math.floor(characters.length / 20_000) + 1;
  const sample = characters.filter((_, position) => position % step === 0).join("");
  const count = (/** @type {RegExp} */ pattern) => sample.match(pattern)?.length ?? 0;
  return count(/፡/g) <= count(/ /g) && count(UNSPACED) <= count(/[\p{L}\p{M}]/gu) / 3;
}

// Drawing

// Joiners, variation selectors and tags are invisible too, but shape their neighbours, so they stay.
const NEEDS_A_SIGN = /([\p{Cc}\p{Cs}\p{Z}\p{Bidi_Control}\u00ad\u200b\u2060-\u2064\ufeff]|^[\u200c\u200d]$)/u;
// A browser tells neither a character's width nor its direction, so these two go by script.
const WIDE = new RegExp(`^(?![\uff61-\uffdc\u1160-\u11ff])(?:${scriptsPattern("Han Hiragana Katakana Hangul Bopomofo Yi Tangut Nushu Khitan_Small_Script")}|[\u3001-\u303e\u30fb\u30fc\\p{Emoji_Presentation}])`, "u");
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const MOST_IDS = 16;
const MOST_RAW_TOKENS = 200;
/** @type {Partial<Record<Kind, string>>} */
const REMARKS = {
  unknown: "Lost: it becomes the unknown token",
  dropped: "Lost: the tokenizer silently drops it",
  special: "Special token",
  inserted: "A word-start token that the tokenizer inserts",
  skipped: "Skipped: it gets no token",
};

const hex = (/** @type {number} */ value, digits = 2) => value.toString(16).toUpperCase().padStart(digits, "0");
const escaped = (/** @type {string} */ text) => text.replace(/[&<>"']/g, (character) => `&#${pointOf(character)};`);
const sign = (/** @type {string} */ label) => `<i class="sign" data-sign="${escaped(label)}"></i>`;
const printable = (/** @type {string} */ text) =>
  text.replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, (each) => ({ "\n": "↵", "\t": "⇥" })[each] ?? `<U+${hex(pointOf(each), 4)}>`);
const visible = (/** @type {string} */ text) => printable(text).replaceAll(" ", "␣");
const readable = (/** @type {Token} */ { bytes }) => visible(strictlyDecoded(bytes) ?? bytes.map((byte) => `<${hex(byte)}>`).join(""));

/** @param {string} text With its spaces, line ends and invisible characters made visible. */
function textHtml(text) {
  const parts = text.split(NEEDS_A_SIGN).map((part, index) => {
    if (index % 2 === 0) return escaped(part);
    const style = { " ": "sp", "\n": "nl", "\t": "tab" }[part];
    return style ? `<i class="${style}">${part}</i>` : sign(`U+${hex(pointOf(part), 4)}`);
  });
  return parts.join("");
}

/** @param {Segment} segment @param {boolean} raw */
function contentHtml({ text, tokens }, raw) {
  if (raw && tokens.length) {
    const spelt = tokens.slice(0, MOST_RAW_TOKENS).map((token) => `<bdi>${escaped(printable(token.raw))}</bdi>`);
    const more = tokens.length - spelt.length;
    return spelt.join(" ") + (more ? sign(`+${more.toLocaleString("en")} tokens`) : "") + text.replace(/[^\n]/g, "");
  }
  if (!text) return sign(tokens.map(readable).join(""));
  const shown = text.replace(/(\p{M}{30})\p{M}+/gu, "$1"); // Unicode's stream-safe format allows 30.
  const hidden = lengthOf(text) - lengthOf(shown);
  const tail = hidden ? sign(`+${hidden.toLocaleString("en")} marks`) : "";
  if (tokens.length < 2) return textHtml(shown) + tail;
  // The count stands on the last letter.
  let end = shown.length;
  while (isSpace(shown[end - 1])) end--;
  const letters = shown.slice(0, end) || shown;
  const last = graphemes(letters).at(-1) ?? "";
  const count = `<i class="count" data-n="${tokens.length}">${textHtml(last)}</i>`;
  return textHtml(letters.slice(0, -last.length)) + count + textHtml(shown.slice(letters.length)) + tail;
}

/** @param {Segment} segment @param {boolean} raw It is drawn the same wherever it stands. */
function drawSegment(segment, raw) {
  const { text, tokens, kind, readAs } = segment;
  const has = { many: tokens.length > 1 && !raw, lost: segment.lost > 0, changed: readAs !== null, special: kind === "special" || kind === "inserted" };
  const marks = Object.entries(has).flatMap(([mark, applies]) => (applies ? [mark] : []));
  const classes = tokens.length ? ["cut", ...marks] : [...marks];
  const letter = raw && tokens.length ? text.match(/[\p{L}\p{Mc}\p{Cs}]/u)?.[0] : undefined;
  if (letter) classes.push(RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr");
  else if (raw && tokens.length && /\p{Nd}/u.test(text)) classes.push("ltr");

  const listed = tokens.slice(0, MOST_IDS);
  const note = REMARKS[kind] ?? (readAs === null ? "" : `Changed: read as “${visible([...readAs].slice(0, 200).join(""))}”`);
  let inside = `class="${classes.join(" ")}" data-length="${lengthOf(text)}"`;
  inside += ` data-ids="${listed.map((token) => token.id).join(" ")}"${tokens.length > 1 ? ` data-n="${tokens.length}"` : ""}`;
  inside += `${note && ` data-note="${escaped(note)}"`}>${contentHtml(segment, raw)}`;
  return {
    marks,
    inside,
    hasRoom: lengthOf(text) === 1 ? WIDE.test(text) : text.startsWith(" "),
    vocabulary: listed.map(({ id, raw: spelling, bytes }) => `"${id}":${JSON.stringify([printable(spelling), bytes.map((byte) => hex(byte)).join(" ")])}`),
  };
}

/** @type {Map<string, ReturnType<typeof drawSegment>>} Those of the last text. A key changes few of them. */
let lastDrawings = new Map();

/** @param {Segment[]} segments @param {boolean} raw Whether to show the vocabulary's own spelling. */
function draw(segments, raw) {
  const spans = [];
  let followsALowCount = false;
  /** @type {Set<string>} */
  const allMarks = new Set();
  const vocabulary = new Set();
  const earlier = lastDrawings;
  lastDrawings = new Map();
  for (const segment of segments) {
    let key = `${raw} ${segment.kind} ${segment.lost}`;
    for (const token of segment.tokens) key += ` ${token.id}`;
    key += `:${segment.text}`;
    const drawing = lastDrawings.get(key) ?? earlier.get(key) ?? drawSegment(segment, raw);
    lastDrawings.set(key, drawing);

    // A count that would touch the one before it is lifted.
    const hasCount = drawing.marks.includes("many");
    /** @type {boolean} */
    const isLifted = followsALowCount && hasCount && !drawing.hasRoom;
    followsALowCount = hasCount && !isLifted;
    if (isLifted) allMarks.add("lifted");
    for (const mark of drawing.marks) allMarks.add(mark);
    for (const entry of drawing.vocabulary) vocabulary.add(entry);
    spans.push(`<span ${isLifted ? "data-lifted " : ""}${drawing.inside}</span>`);
  }
  return { spans, marks: [...allMarks], vocabulary: `{${[...vocabulary].join(",")}}` };
}

// Opening

/** @param {Uint8Array<ArrayBuffer>} bytes @param {CompressionFormat} format @returns {Promise<Json>} */
const inflatedJson = (bytes, format) => new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format))).json();

/** @param {Json} packed Undoes `_compact` of browser_tokenizer.py. */
function expanded({ definition, tokens, merges, scores }) {
  if (scores) {
    const bits = new DataView(new ArrayBuffer(8));
    let high = 0n;
    definition.model.vocab = tokens.map((/** @type {string} */ token, /** @type {number} */ id) => {
      high += BigInt(scores.steps[id]);
      bits.setBigInt64(0, (high << 29n) + BigInt(scores.rests[id]));
      return [token, bits.getFloat64(0)];
    });
  } else if (tokens) {
    definition.model.vocab = Object.create(null);
    for (const [id, token] of tokens.entries()) definition.model.vocab[token] = id;
  }
  if (merges) {
    let id = 0;
    definition.model.merges = merges.steps.map((/** @type {number} */ step, /** @type {number} */ rank) => {
      const token = tokens[(id += step)];
      return [token.slice(0, merges.cuts[rank]), token.slice(merges.cuts[rank])];
    });
  }
  return definition;
}

/** @type {Cutter} */
let cutter;

/** What the page may ask of this worker. */
const REQUESTS = {
  /** @param {Source} source */
  async open({ packed, zip, json, probes = [] }) {
    const contents = packed ? await inflatedJson(fromBase64(packed), "gzip") : {};
    let definition = json === undefined ? null : JSON.parse(json.replace(/^\ufeff/, ""));
    if (contents.member) definition = await inflatedJson(fromBase64(zip ?? "").subarray(...contents.member), "deflate-raw");
    const opened = new Cutter(definition ?? expanded(contents));
    for (const [text, ids] of contents.probes ?? probes) {
      if (String(opened.tokenizer.encode(text).ids) !== String(ids)) {
        throw new Error("In this browser it does not cut its test texts as it should, so it cuts no new text here.");
      }
    }
    cutter = opened;
  },

  /** @param {string} text */
  encode: (text) => cutter.tokenizer.encode(text).ids,

  /** @param {string[]} lines @returns {Counts} */
  count(lines, plain = false) {
    const counts = { tokens: 0, characters: 0, nonSpace: 0, lost: 0 };
    for (const line of lines) {
      const { characters, ids, lost } = cutter.align(line, plain);
      counts.tokens += ids.length;
      counts.characters += characters.length;
      counts.nonSpace += lengthOf(line.match(WORDS)?.join("") ?? "");
      counts.lost += lost.size;
    }
    return counts;
  },

  /** @param {string} text @param {number} from @param {number} to @param {SplitOptions} options @returns {Drawn} */
  cut(text, from, to, options) {
    const { ids, segments, lost, tokens } = cutter.split(text, from, to, options);
    const words = text.match(WORDS) ?? [];
    const decoded = cutter.tokenizer.decode(ids);
    return {
      counts: { tokens: ids.length, characters: lengthOf(text), nonSpace: lengthOf(words.join("")), lost },
      tokens,
      words: isWrittenWithSpaces(text) ? words.length : null,
      comesBack: decoded === text ? "yes" : decoded === ` ${text}` ? "yes, with a space in front" : "no",
      start: segments[0]?.start ?? 0,
      ...draw(segments, options.raw ?? false),
    };
  },
};

/** Answers the page, for as long as the worker lives. */
function serve() {
  self.onmessage = async (/** @type {MessageEvent<{ticket: number, request: keyof typeof REQUESTS, values: any[]}>} */ { data }) => {
    try {
      self.postMessage({ ticket: data.ticket, answer: await Reflect.apply(REQUESTS[data.request], null, data.values) });
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      // Our own errors are whole sentences. The others are JavaScript's, from a file that is not as it should be.
      const isOurs = error instanceof NotCovered || Object.getPrototypeOf(error) === Error.prototype;
      const what = data.request === "open" ? "Its tokenizer.json cannot be read" : "It fails on this text";
      self.postMessage({ ticket: data.ticket, problem: isOurs ? message : `${what}: ${message}` });
    }
  };
}
