// The browser's tokenizer: from a parsed tokenizer.json to the ids and offsets that `tokenizers` 0.23 gives, with
// padding, truncation and dropout off. What it cannot do exactly, it refuses with a `NotCovered`.
//
//   new Tokenizer(gpt2).encode("tea ž")  // ids [660, 64, 25370, 122], offsets [[0, 2], [2, 3], [3, 5], [4, 5]]
//
// It needs `UNICODE`, from unicode.js. These are plain scripts, since a page on disk may not import modules.

/** @typedef {Record<string, any>} Json */
/** @typedef {[start: number, end: number]} Span */

class NotCovered extends Error {
  /** @param {string} what */
  constructor(what) {
    super(`This page cannot reproduce ${what}.`);
  }
}

// Sets of characters

/** @typedef {number[]} CharacterSet Where its ranges start and end, in order: A to Z is [65, 91]. */

const UNICODE_END = 0x110000;
const pointOf = (/** @type {string} */ character) => character.codePointAt(0) ?? 0;
const only = (/** @type {string} */ character) => [pointOf(character), pointOf(character) + 1];

/** @param {string} steps As unicode.js spells a set. */
function readSet(steps) {
  let edge = 0;
  return steps.split(" ").map((step) => (edge += parseInt(step, 16)));
}

/** @param {CharacterSet[]} sets */
function union(sets) {
  const ranges = sets.flatMap((set) => set.flatMap((edge, index) => (index % 2 ? [] : [[edge, set[index + 1]]])));
  /** @type {CharacterSet} */
  const edges = [];
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    const last = edges.length - 1;
    if (last < 0 || start > edges[last]) edges.push(start, end);
    else edges[last] = Math.max(edges[last], end);
  }
  return edges;
}

/** @param {CharacterSet} set */
function complement(set) {
  const edges = set[0] === 0 ? set.slice(1) : [0, ...set];
  return edges.at(-1) === UNICODE_END ? edges.slice(0, -1) : [...edges, UNICODE_END];
}

/** @param {CharacterSet} set As part of a regular expression. */
function bracketed(set) {
  const spelt = set.map((edge, index) => (index % 2 ? `-\\u{${(edge - 1).toString(16)}}` : `\\u{${edge.toString(16)}}`));
  return `[${spelt.join("")}]`;
}

/** For each set in unicode.js, a pattern that matches one of its characters. */
const IS = Object.fromEntries(
  Object.entries(UNICODE.sets).map(([name, steps]) => [name, new RegExp(bracketed(readSet(steps)), "u")]),
);
const everywhere = (/** @type {RegExp} */ pattern) => new RegExp(pattern, "gu");
const literally = (/** @type {string} */ text) => new RegExp([...text].map(only).map(bracketed).join(""), "gu");

/** @type {Map<string, number>} */
const COMBINING_CLASS = new Map();
for (const [value, steps] of Object.entries(UNICODE.combiningClasses)) {
  const edges = readSet(steps);
  for (let index = 0; index < edges.length; index += 2) {
    for (let point = edges[index]; point < edges[index + 1]; point++) {
      COMBINING_CLASS.set(String.fromCodePoint(point), Number(value));
    }
  }
}

const SEGMENTER = new Intl.Segmenter("und");

/**
 * What a reader sees as single characters. Some browsers take quadratic time on a whole text, so it goes in parts.
 * @param {string} text
 */
function graphemes(text) {
  const found = [];
  for (let start = 0, size = 256; start < text.length; ) {
    let end = start + size;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    const part = [];
    for (const { segment, index } of SEGMENTER.segment(text.slice(start, end))) {
      part.push(segment);
      if (index > 256) break;
    }
    const isWhole = start + part.join("").length === text.length;
    if (!isWhole) part.pop(); // It may go on in the next part.
    size = part.length ? 256 : size * 2;
    found.push(...part);
    start += part.join("").length;
  }
  return found;
}

// Oniguruma's patterns

/** @typedef {{source: string, canBeEmpty: boolean}} Translated */

/** Translates a pattern into JavaScript's dialect. Each class is written out, so the browser's Unicode plays no part. */
class PatternTranslator {
  /** @param {string} pattern */
  constructor(pattern) {
    this.pattern = pattern;
    this.position = 0;
    this.atomicGroups = 0;
    this.looksBehind = false;
    this.ignoresCase = false;
    this.lastLetter = "";
  }

  translate() {
    const { source } = this.alternatives();
    if (this.position < this.pattern.length) this.refuse();
    return new RegExp(source, "gu");
  }

  /** @returns {never} */
  refuse() {
    const near = this.pattern.slice(Math.max(0, this.position - 12), this.position + 8);
    throw new NotCovered(`the part “${near}” of one of its patterns`);
  }

  /** @param {RegExp} sticky Moves past it, if it comes next. */
  take(sticky) {
    sticky.lastIndex = this.position;
    const match = sticky.exec(this.pattern);
    if (match) this.position = sticky.lastIndex;
    return match;
  }

  /** @returns {Translated} */
  alternatives() {
    const options = [];
    do {
      const terms = [];
      while (!this.take(/(?=[|)]|$)/y)) terms.push(this.repeated(this.atom()));
      options.push({ source: terms.map((t) => t.source).join(""), canBeEmpty: terms.every((t) => t.canBeEmpty) });
    } while (this.take(/\|/y) && !(this.lastLetter = ""));
    return { source: options.map((o) => o.source).join("|"), canBeEmpty: options.some((o) => o.canBeEmpty) };
  }

  /** @param {Translated} term @returns {Translated} */
  repeated(term) {
    const match = this.take(/([?*+])([?+]?)|\{(\d+)\}|\{(\d*),(\d*)\}(\??)/y);
    if (!match) return term;
    const [written, sign, manner, exactly, least, most, lazy] = match;
    // The two engines leave a loop in different ways once a turn has matched nothing.
    if (term.canBeEmpty || written.startsWith("{,}") || (most && Number(most) < Number(least))) this.refuse();
    if (this.ignoresCase && /[sf]/.test(this.lastLetter) && !sign) this.refuse();
    const bounds = sign ?? (exactly ? `{${exactly}}` : `{${least || 0},${most}}`);
    const source = `(?:${term.source})${bounds}${manner === "?" || lazy ? "?" : ""}`;
    const canBeEmpty = sign ? sign !== "+" : !Number(exactly ?? least);
    // After braces, a further + or ? repeats again, and does not make the first repetition possessive or lazy.
    return this.repeated({ source: manner === "+" ? this.atomic(source) : source, canBeEmpty });
  }

  /** @param {string} source JavaScript has no atomic group, but never goes back into a look-ahead. */
  atomic(source) {
    if (this.looksBehind) this.refuse();
    const name = `atomic${this.atomicGroups++}`;
    return `(?=(?<${name}>${source}))\\k<${name}>`;
  }

  /** @returns {Translated} */
  atom() {
    const anchor = this.take(/[$^]|\\[AzZbB]/y);
    if (anchor) {
      const word = IS.word.source;
      const edge = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
      // Chromium was seen to miss a character beyond U+FFFF in a pattern that ends in a bare $, so \z is spelt otherwise.
      const anchors = { "^": "^|(?<=\\n)(?!$)", $: "$|(?=\\n)", A: "^", z: "(?![^])", Z: "(?=\\n?$)", b: edge, B: `(?!${edge})` };
      return { source: `(?:${anchors[/** @type {keyof typeof anchors} */ (anchor[0].at(-1))]})`, canBeEmpty: true };
    }
    const opening = this.take(/\((\?(?:[:=!>]|<[=!]|-?i[:)]))?/y);
    if (opening) return this.group(opening[1] ?? "?:");
    if (this.take(/\./y)) return { source: "[^\\n]", canBeEmpty: false };
    if (this.take(/(?=[?*+{])/y)) this.refuse();
    const set = this.take(/\[/y) ? this.brackets() : (this.namedSet("word") ?? only(this.character()));
    return { source: bracketed(this.ignoresCase ? this.inAnyCase(set) : set), canBeEmpty: false };
  }

  /** @param {string} kind What follows its opening bracket. @returns {Translated} */
  group(kind) {
    const { ignoresCase, looksBehind } = this;
    if (kind.includes("i")) this.ignoresCase = !kind.includes("-");
    if (kind.includes("<")) this.looksBehind = true;
    const { source, canBeEmpty } = this.alternatives();
    Object.assign(this, { ignoresCase, looksBehind });
    // A bare (?i) holds to the end of the group around it, whose bracket is not ours to take.
    if (!kind.endsWith(")") && !this.take(/\)/y)) this.refuse();
    if (/[=!]/.test(kind)) return { source: `(${kind}${source})`, canBeEmpty: true };
    return { source: kind === "?>" ? this.atomic(source) : `(?:${source})`, canBeEmpty };
  }

  /** @param {CharacterSet} set Only ASCII is covered, and no letters that one character stands for, as ß does for ss. */
  inAnyCase(set) {
    const end = set.at(-1) ?? 0;
    const letter = set.length === 2 && end - set[0] === 1 ? String.fromCharCode(set[0]).toLowerCase() : "";
    if (end > 128 || /s[st]|f[fil]/.test(this.lastLetter + letter)) this.refuse();
    this.lastLetter = letter;
    const isMember = new RegExp(bracketed(set), "iu");
    const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz\u017f\u212a"];
    return union([set, ...letters.filter((each) => isMember.test(each)).map(only)]);
  }

  /** @returns {CharacterSet} What stands between square brackets, the first of which has been taken. */
  brackets() {
    const isNegated = this.take(/\^/y);
    if (this.take(/(?=[\]:])/y) || (isNegated && this.ignoresCase)) this.refuse();
    /** @type {CharacterSet[][]} The members on each side of an &&. */
    const sides = [[]];
    while (!this.take(/\]/y)) {
      if (this.take(/&&(?![\]&])/y)) sides.unshift([]);
      let member = this.take(/\[/y) ? this.brackets() : this.namedSet("wordInBrackets");
      if (this.take(member ? /-(?!\])/y : /&&/y)) this.refuse();
      if (!member) {
        const first = this.character();
        const last = this.take(/-(?!\])/y) ? this.character() : first;
        if (pointOf(last) < pointOf(first) || (last !== first && this.take(/(?<!\\)(?<=\[)/y))) this.refuse();
        member = [pointOf(first), pointOf(last) + 1];
      }
      sides[0].push(member);
    }
    if (sides.some((side) => !side.length)) this.refuse();
    const outside = union(sides.map(union).map(complement));
    return isNegated ? outside : complement(outside);
  }

  /** @param {string} word Which table \w stands for. In brackets, it lacks ² and ½. */
  namedSet(word) {
    const match = this.take(/\\([sdwSDW])|\\([pP])\{(\w+)\}/y);
    if (!match) return null;
    const letter = match[1] ?? match[2];
    const name = match[3]?.toLowerCase();
    const { sets, properties } = UNICODE;
    // A name of one letter is all the categories that start with it: L is Lu, Ll, Lt, Lm and Lo.
    const isNamed = (/** @type {string} */ key) => key.toLowerCase() === name || (key.length === 2 && key[0].toLowerCase() === name);
    const tables = name
      ? Object.keys(properties).filter(isNamed).map((key) => properties[key])
      : [{ s: sets.space, d: properties.Nd }[letter.toLowerCase()] ?? sets[word]];
    if (!tables.length) this.refuse();
    const set = union(tables.map(readSet));
    return letter === letter.toLowerCase() ? set : complement(set);
  }

  character() {
    const code = this.take(/\\x\{([\da-fA-F]{1,6})\}|\\u([\da-fA-F]{4})|\\x([0-7][\da-fA-F])/y);
    if (code) {
      const point = parseInt(code[1] ?? code[2] ?? code[3], 16);
      return point < UNICODE_END ? String.fromCodePoint(point) : this.refuse();
    }
    const control = this.take(/\\([tnvfr])/y);
    if (control) return "\t\n\v\f\r"["tnvfr".indexOf(control[1])];
    const plain = this.take(/\\([^a-zA-Z\d])|([^\\])/uy) ?? this.refuse();
    return plain[1] ?? plain[2];
  }
}

/** @param {Json} pattern As a tokenizer.json states one. */
const patternOf = (pattern) => ("Regex" in pattern ? new PatternTranslator(pattern.Regex).translate() : literally(pattern.String));

/** @typedef {{start: number, end: number, isMatch: boolean}} Stretch */

/** @param {string} text @param {RegExp} pattern @returns {Stretch[]} The matches and what lies between them. */
function stretches(text, pattern) {
  const found = [];
  let position = 0;
  pattern.lastIndex = 0;
  for (let match; text && (match = pattern.exec(text)); ) {
    const [start, end] = [match.index, pattern.lastIndex];
    if (start === end) {
      pattern.lastIndex += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
      // Oniguruma skips an empty match right after another match. V8 can find one inside a surrogate pair.
      if ((found.length && start === position) || (text.codePointAt(start - 1) ?? 0) > 0xffff) continue;
    }
    if (position < start) found.push({ start: position, end: start, isMatch: false });
    found.push({ start, end, isMatch: true });
    position = end;
  }
  if (position < text.length) found.push({ start: position, end: text.length, isMatch: false });
  return found;
}

// Text that remembers where it came from

class Piece {
  /**
   * @param {number} origin Where it starts in the input, in code points.
   * @param {string} text
   * @param {number[]} sources For each UTF-16 unit, the input's code point that it came from, or -1 for none.
   */
  constructor(origin, text = "", sources = []) {
    this.origin = origin;
    this.text = text;
    this.sources = sources;
  }

  /** @param {string} text @param {number} source */
  add(text, source) {
    this.text += text;
    for (let unit = 0; unit < text.length; unit++) this.sources.push(source);
    return this;
  }

  /** @param {Piece} other */
  extend(other, start = 0, end = other.text.length) {
    this.text += other.text.slice(start, end);
    for (let unit = start; unit < end; unit++) this.sources.push(other.sources[unit]);
    return this;
  }

  /** @param {number} start @param {number} end @returns {Span} In the input. */
  span(start, end) {
    return [Math.max(this.sources[start], this.origin), Math.max(this.sources[end - 1] + 1, this.origin)];
  }

  /** @param {number} start @param {number} end */
  slice(start, end) {
    return new Piece(Math.max(this.sources[start] ?? -1, this.origin), this.text.slice(start, end), this.sources.slice(start, end));
  }

  /** @param {(character: string) => string} change */
  map(change) {
    const result = new Piece(this.origin);
    let unit = 0;
    for (const character of this.text) {
      result.add(change(character), this.sources[unit]);
      unit += character.length;
    }
    return result;
  }

  /**
   * @param {Edit[]} edits The whole new text. Each character comes from the first old one that it uses up, or, if it
   * uses up none, from the last that was used.
   */
  rewrite(edits) {
    const result = new Piece(this.origin);
    let unit = 0;
    for (const { character, uses } of edits) {
      result.add(character, this.sources[uses ? unit : unit - 1] ?? -1);
      for (let used = 0; used < uses; used++) unit += (this.text.codePointAt(unit) ?? 0) > 0xffff ? 2 : 1;
    }
    return result;
  }

  /** @param {string} prefix */
  prepend(prefix) {
    return this.text ? new Piece(this.origin).add(prefix, this.sources[0]).extend(this) : this;
  }

  /** @param {RegExp} pattern @param {string} content It comes from the last character of each match. */
  replace(pattern, content) {
    const result = new Piece(this.origin);
    for (const { start, end, isMatch } of stretches(this.text, pattern)) {
      if (isMatch) result.add(content, this.sources[end - 1] ?? -1);
      else result.extend(this, start, end);
    }
    return result;
  }
}

/** @typedef {{character: string, uses: number}} Edit */

/**
 * A stage's steps, with nested sequences flattened.
 * @param {Json | null | undefined} stage
 * @returns {Json[]}
 */
function stepsOf(stage) {
  if (!stage) return [];
  const inner = stage.normalizers ?? stage.pretokenizers ?? stage.decoders ?? stage.processors;
  return inner ? inner.flatMap(stepsOf) : [stage];
}

/** @template T @param {Record<string, T>} table @param {string} type @param {string} role */
function covered(table, type, role) {
  if (!Object.hasOwn(table, type)) throw new NotCovered(`its ${role}, ${type ?? "which has no stated type"}`);
  return table[type];
}

// Normalisers

const UTF8 = new TextEncoder();
const FROM_UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** GPT-2's table: a printable byte stands for itself, and the others take code points from 256 up. */
const BYTE_CHARACTERS = (() => {
  let spare = 256;
  const isUnprintable = (/** @type {number} */ byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad;
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isUnprintable(byte) ? spare++ : byte));
})();
const BYTE_OF = new Map(BYTE_CHARACTERS.map((character, byte) => [character, byte]));
const BYTE_TOKENS = BYTE_CHARACTERS.map((_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);

/** @param {string} character */
function bytesOfCharacter(character) {
  const point = pointOf(character);
  if (point < 0x80) return [point];
  const tail = (/** @type {number} */ shift) => 0x80 | ((point >> shift) & 0x3f);
  if (point < 0x800) return [0xc0 | (point >> 6), tail(0)];
  return point < 0x10000 ? [0xe0 | (point >> 12), tail(6), tail(0)] : [0xf0 | (point >> 18), tail(12), tail(6), tail(0)];
}

const asBytes = (/** @type {Piece} */ piece) =>
  piece.map((character) => bytesOfCharacter(character).reduce((spelt, byte) => spelt + BYTE_CHARACTERS[byte], ""));

/** @param {string} character */
function unknownToBrowser(character) {
  const code = pointOf(character).toString(16).toUpperCase().padStart(4, "0");
  return new NotCovered(`its handling of U+${code}, on which this browser's version of Unicode differs`);
}

/** @param {Piece} piece One character at a time, so a final Σ becomes σ. */
function lowercase(piece) {
  return piece.map((character) => {
    if (!IS.capital.test(character)) return character;
    if (character.toLowerCase() === character) throw unknownToBrowser(character);
    return character.toLowerCase();
  });
}

/**
 * The library normalises by an old Unicode, and leaves newer characters alone. For the older ones every browser agrees.
 * @param {Piece} piece
 * @param {string} form
 */
function normalForm(piece, form) {
  if (/^[\0-\x7f]*$/.test(piece.text)) return piece;
  /** @type {Edit[][]} Each is a character of class 0, if there is one, and the marks after it. */
  const runs = [[]];
  for (const whole of piece.text) {
    let uses = 1;
    for (const character of IS.decomposable.test(whole) ? whole.normalize(form.replace("C", "D")) : whole) {
      if (COMBINING_CLASS.has(character)) runs[runs.length - 1].push({ character, uses });
      else runs.push([{ character, uses }]);
      uses = 0;
    }
  }
  const classOf = (/** @type {Edit} */ edit) => COMBINING_CLASS.get(edit.character) ?? 0;
  const decomposed = runs.flatMap((run) => run.sort((a, b) => classOf(a) - classOf(b)));
  if (form.endsWith("D")) return piece.rewrite(decomposed);

  /** @type {Edit[]} */
  const composed = [];
  /** @type {Edit | undefined} */
  let starter;
  for (const edit of decomposed) {
    const last = composed[composed.length - 1];
    if (starter && (last === starter || classOf(last) < classOf(edit))) {
      const joined = (starter.character + edit.character).normalize("NFC");
      if (joined === String.fromCodePoint(pointOf(joined)) && IS.decomposable.test(joined)) {
        starter.character = joined;
        starter.uses += edit.uses;
        continue;
      }
    }
    composed.push(edit);
    if (!classOf(edit)) starter = edit;
  }
  return piece.rewrite(composed);
}

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/**
 * SentencePiece's rules: the size of a double-array trie over UTF-8, that trie, and the replacements that it points to.
 * @param {string} charsmap
 * @returns {Normaliser}
 */
function precompiled(charsmap) {
  const data = fromBase64(charsmap);
  const view = new DataView(data.buffer);
  const replacements = data.subarray(4 + view.getUint32(0, true));
  const unitAt = (/** @type {number} */ node) => view.getUint32(4 + 4 * node, true);
  const offsetOf = (/** @type {number} */ unit) => (unit >>> 10) << (unit & 0x200 ? 8 : 0);

  /** @param {number[]} bytes The rule for their shortest prefix that has one stands for them all. */
  function replacement(bytes) {
    let node = offsetOf(unitAt(0));
    for (const byte of bytes) {
      const unit = unitAt((node ^= byte));
      if (!byte || (unit & 0x800000ff) !== byte) break;
      node ^= offsetOf(unit);
      if (unit & 0x100) {
        const start = unitAt(node) & 0x7fffffff;
        return [...FROM_UTF8.decode(replacements.subarray(start, replacements.indexOf(0, start)))];
      }
    }
    return null;
  }

  const unassigned = new RegExp(bracketed(readSet(UNICODE.properties.Cn)), "u");
  return (piece) => {
    // Graphemes are the one thing left to the browser. They matter only when they have fewer than six bytes.
    for (const [, before, next] of piece.text.matchAll(/([\0-\u07ff])(?=([\u0800-\u{10ffff}]))/gu)) {
      const isInDoubt = unassigned.test(next) ? /\p{M}/u.test(next) : /\p{Cn}/u.test(next);
      if (isInDoubt && replacement(bytesOfCharacter(before))) throw unknownToBrowser(next);
    }
    /** @type {Edit[]} */
    const edits = [];
    /** @param {string[]} characters @param {number} old How many characters they replace. */
    const put = (characters, old) => {
      characters.forEach((character, index) => edits.push({ character, uses: index < old ? 1 : 0 }));
      // As in the library, a deletion at the very start is not counted, and shifts the offsets after it.
      if (old > characters.length && edits.length) edits[edits.length - 1].uses += old - characters.length;
    };
    for (const grapheme of graphemes(piece.text)) {
      const characters = [...grapheme];
      const bytes = characters.length > 1 && characters.length < 6 ? characters.flatMap(bytesOfCharacter) : [];
      const whole = bytes.length < 6 && replacement(bytes);
      if (whole) put(whole, characters.length);
      else for (const character of characters) put(replacement(bytesOfCharacter(character)) ?? [character], 1);
    }
    return piece.rewrite(edits);
  };
}

/** @typedef {(piece: Piece) => Piece} Normaliser */

const without = (/** @type {Piece} */ piece, /** @type {RegExp} */ set) => piece.map((each) => (set.test(each) ? "" : each));

/** @param {string} text @param {number} position @param {1 | -1} step Where the whitespace from there ends. */
function pastSpaces(text, position, step) {
  while (IS.space.test(text[step > 0 ? position : position - 1] ?? "")) position += step;
  return position;
}

/** @type {Record<string, (step: Json) => Normaliser>} */
const NORMALISERS = {
  NFC: () => (piece) => normalForm(piece, "NFC"),
  NFD: () => (piece) => normalForm(piece, "NFD"),
  NFKC: () => (piece) => normalForm(piece, "NFKC"),
  NFKD: () => (piece) => normalForm(piece, "NFKD"),
  Lowercase: () => lowercase,
  ByteLevel: () => asBytes,
  StripAccents: () => (piece) => without(piece, IS.mark),
  Nmt: () => (piece) => without(piece, IS.nmtControl).map((each) => (IS.nmtChanged.test(each) ? " " : each)),
  Prepend: (step) => (piece) => piece.prepend(step.prepend),
  Precompiled: (step) => precompiled(step.precompiled_charsmap),
  Replace(step) {
    const pattern = patternOf(step.pattern);
    return (piece) => piece.replace(pattern, step.content);
  },
  Strip: (step) => (piece) => {
    const { text } = piece;
    const start = step.strip_left ? pastSpaces(text, 0, 1) : 0;
    return new Piece(piece.origin).extend(piece, start, step.strip_right ? pastSpaces(text, text.length, -1) : text.length);
  },
  BertNormalizer: (step) => (piece) => {
    if (step.clean_text) piece = without(piece, IS.bertControl).map((each) => (IS.space.test(each) ? " " : each));
    if (step.handle_chinese_chars) piece = piece.map((each) => (IS.bertChinese.test(each) ? ` ${each} ` : each));
    if (step.strip_accents ?? step.lowercase) piece = without(normalForm(piece, "NFD"), IS.bertAccent);
    return step.lowercase ? lowercase(piece) : piece;
  },
};

// Pre-tokenizers

/** @typedef {(piece: Piece) => Piece[]} PreTokenizer */

/** @type {Record<string, (before: Stretch, after: Stretch) => boolean>} Whether two neighbours stay together. */
const BEHAVIOURS = {
  Isolated: () => false,
  Removed: () => false,
  Contiguous: (before, after) => before.isMatch === after.isMatch,
  MergedWithPrevious: (before, after) => !before.isMatch && after.isMatch,
  MergedWithNext: (before, after) => before.isMatch && !after.isMatch,
};

/** @param {RegExp} pattern @param {string} behaviour @returns {PreTokenizer} */
function splitter(pattern, behaviour, invert = false) {
  const staysTogether = covered(BEHAVIOURS, behaviour, "way of splitting");
  return (piece) => {
    /** @type {Span[]} */
    const spans = [];
    /** @type {Stretch | undefined} */
    let before;
    for (const stretch of stretches(piece.text, pattern)) {
      if (invert) stretch.isMatch = !stretch.isMatch;
      if (before && staysTogether(before, stretch)) spans[spans.length - 1][1] = stretch.end;
      else if (!(stretch.isMatch && behaviour === "Removed")) spans.push([stretch.start, stretch.end]);
      before = stretch;
    }
    return spans.filter(([start, end]) => start < end).map(([start, end]) => piece.slice(start, end));
  };
}

const GPT2_PATTERN = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;
const prependScheme = (/** @type {Json} */ step) => (step.add_prefix_space === false ? "never" : (step.prepend_scheme ?? "always"));

/** @type {Record<string, (step: Json) => PreTokenizer>} */
const PRE_TOKENIZERS = {
  Split: (step) => splitter(patternOf(step.pattern), step.behavior, step.invert),
  Digits: (step) => splitter(everywhere(IS.number), step.individual_digits ? "Isolated" : "Contiguous"),
  Punctuation: (step) => splitter(everywhere(IS.punctuation), step.behavior ?? "Isolated"),
  CharDelimiterSplit: (step) => splitter(literally(step.delimiter), "Removed"),
  WhitespaceSplit: () => splitter(everywhere(IS.space), "Removed"),
  Whitespace() {
    const [word, space] = [IS.rustWord.source, IS.space.source];
    return splitter(new RegExp(`${word}+|[^${word.slice(1, -1)}${space.slice(1)}+`, "gu"), "Removed", true);
  },
  BertPreTokenizer() {
    const [words, punctuation] = [PRE_TOKENIZERS.WhitespaceSplit({}), PRE_TOKENIZERS.Punctuation({})];
    return (piece) => words(piece).flatMap(punctuation);
  },
  ByteLevel(step) {
    const split = (step.use_regex ?? true) ? splitter(patternOf({ Regex: GPT2_PATTERN }), "Isolated") : null;
    return (piece) => {
      if (step.add_prefix_space && !piece.text.startsWith(" ")) piece = piece.prepend(" ");
      return (split ? split(piece) : [piece]).map(asBytes);
    };
  },
  Metaspace(step) {
    const split = (step.split ?? true) ? splitter(literally(step.replacement), "MergedWithNext") : null;
    const scheme = prependScheme(step);
    return (piece) => {
      piece = piece.replace(/ /g, step.replacement);
      const prepends = scheme === "always" || (scheme === "first" && piece.origin === 0);
      if (prepends && !piece.text.startsWith(step.replacement)) piece = piece.prepend(step.replacement);
      return split ? split(piece) : [piece];
    };
  },
};

// Models

/** @typedef {{id: number, start: number, end: number}} Found A token, and its UTF-16 units in a word. */
/** @typedef {(word: string, onDrop: (start: number, end: number) => void) => Found[]} Model */
/** @typedef {Map<string, number>} Vocabulary */

/** @param {string} text @param {Vocabulary} vocabulary The ids of its bytes, or null if one has no token. */
function fallbackIds(text, vocabulary) {
  const ids = Array.from(UTF8.encode(text), (byte) => vocabulary.get(BYTE_TOKENS[byte]) ?? -1);
  return ids.includes(-1) ? null : ids;
}

/** @param {number | null | undefined} id */
function requireUnknown(id) {
  if (id === null || id === undefined) throw new Error("It fails on this text, for which it has no unknown token.");
  return id;
}

/** The least number comes out first. */
class Heap {
  /** @type {number[]} */
  items = [];

  /** @param {number} item */
  push(item) {
    const { items } = this;
    let at = items.length;
    for (; at > 0 && items[(at - 1) >> 1] > item; at = (at - 1) >> 1) items[at] = items[(at - 1) >> 1];
    items[at] = item;
  }

  pop() {
    const { items } = this;
    const [least, last] = [items[0], items.pop() ?? 0];
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1] < items[child]) child++;
      if (items[child] >= last) break;
      items[at] = items[child];
    }
    if (items.length) items[at] = last;
    return least;
  }
}

/** @param {Json} model @param {Vocabulary} vocabulary @returns {Model} */
function bpe(model, vocabulary) {
  const prefix = model.continuing_subword_prefix ?? "";
  const suffix = model.end_of_word_suffix ?? "";
  /** @type {Map<number, Map<number, number>>} By the ids on the left and on the right. */
  const ranks = new Map();
  /** @type {number[]} By rank. */
  const results = [];
  for (const merge of model.merges) {
    if (typeof merge === "string" && merge.startsWith("#version")) continue;
    const [first, second] = typeof merge === "string" ? merge.split(" ") : merge;
    const [left, right] = [vocabulary.get(first), vocabulary.get(second)];
    const result = second.startsWith(prefix) ? vocabulary.get(first + second.slice(prefix.length)) : undefined;
    if (left === undefined || right === undefined || result === undefined) throw new NotCovered(`its merge of “${first}” and “${second}”`);
    ranks.set(left, (ranks.get(left) ?? new Map()).set(right, results.length));
    results.push(result);
  }

  /** @type {Model} */
  function symbolsOf(word, onDrop) {
    /** @type {Found[]} */
    const symbols = [];
    /** @type {Found | null} As in the library, it waits for the next known character, and bytes may pass it. */
    let unknown = null;
    let end = 0;
    for (const character of word) {
      const start = end;
      end += character.length;
      const spelt = (start ? prefix : "") + character + (end === word.length ? suffix : "");
      const id = vocabulary.get(spelt);
      const bytes = id === undefined && model.byte_fallback && fallbackIds(spelt, vocabulary);
      if (id !== undefined) {
        if (unknown) symbols.push(unknown);
        unknown = null;
        symbols.push({ id, start, end });
      } else if (bytes) {
        for (const id of bytes) symbols.push({ id, start, end });
      } else if (typeof model.unk_token !== "string") {
        onDrop(start, end);
      } else if (unknown && model.fuse_unk) {
        unknown.end = end;
      } else {
        if (unknown) symbols.push(unknown);
        unknown = { id: requireUnknown(vocabulary.get(model.unk_token)), start, end };
      }
    }
    if (unknown) symbols.push(unknown);
    return symbols;
  }

  return (word, onDrop) => {
    const whole = model.ignore_merges ? vocabulary.get(word) : undefined;
    if (whole !== undefined) return [{ id: whole, start: 0, end: word.length }];
    const symbols = symbolsOf(word, onDrop);
    const count = symbols.length;
    const previous = symbols.map((_, at) => at - 1);
    const next = symbols.map((_, at) => at + 1);
    // A candidate is rank × count + place, so the earliest merge comes first, and of those the leftmost.
    const candidates = new Heap();
    const rankAt = (/** @type {number} */ at) =>
      at >= 0 && next[at] < count ? ranks.get(symbols[at].id)?.get(symbols[next[at]].id) : undefined;
    const offer = (/** @type {number} */ at) => {
      const rank = rankAt(at);
      if (rank !== undefined) candidates.push(rank * count + at);
    };
    for (let at = 0; at < count; at++) offer(at);
    while (candidates.items.length) {
      const candidate = candidates.pop();
      const at = candidate % count;
      const [id, rank] = [results[(candidate - at) / count], rankAt(at)];
      if (rank === undefined || results[rank] !== id) continue; // Its neighbours have changed since.
      const absorbed = next[at];
      symbols[at].id = id;
      symbols[at].end = symbols[absorbed].end;
      symbols[absorbed].id = -1;
      next[at] = next[absorbed];
      if (next[at] < count) previous[next[at]] = at;
      offer(previous[at]);
      offer(at);
    }
    return symbols.filter(({ id }) => id >= 0);
  };
}

/** @param {Iterable<string>} tokens The lengths that are worth trying, by the first UTF-16 unit, shortest first. */
function lengthsOf(tokens) {
  /** @type {Map<string, Set<number>>} */
  const lengths = new Map();
  for (const token of tokens) lengths.set(token[0], (lengths.get(token[0]) ?? new Set()).add(token.length));
  return new Map(Array.from(lengths, ([first, set]) => [first, [...set].sort((a, b) => a - b)]));
}

/**
 * The library reads a decimal as its digits over a power of ten, which can be off in the last bit. That bit breaks ties.
 * @param {number} score
 */
function asLibraryReads(score) {
  const [mantissa, exponent] = score.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  const places = fraction.length - Number(exponent);
  return places > 0 ? Number(whole + fraction) / Number(`1e${places}`) : score;
}

/** @param {Json} model @param {Vocabulary} vocabulary @returns {Model} */
function unigram(model, vocabulary) {
  const scores = Float64Array.from(model.vocab, (/** @type {[string, number]} */ entry) => asLibraryReads(entry[1]));
  const unknownScore = scores.reduce((a, b) => Math.min(a, b), Infinity) - 10;
  const lengths = lengthsOf(vocabulary.keys());
  return (word) => {
    /** @type {(Found & {score: number})[]} For each position, the last token of the likeliest way there. */
    const best = new Array(word.length + 1);
    let start = 0;
    for (const character of word) {
      const before = start ? best[start].score : 0;
      const offer = (/** @type {number} */ end, /** @type {number | null} */ id, /** @type {number} */ score) => {
        if (!best[end] || before + score > best[end].score) best[end] = { id: requireUnknown(id), start, end, score: before + score };
      };
      for (const length of lengths.get(word[start]) ?? []) {
        if (start + length > word.length) break;
        const id = vocabulary.get(word.slice(start, start + length));
        if (id !== undefined) offer(start + length, id, scores[id]);
      }
      if (!vocabulary.has(character)) offer(start + character.length, model.unk_id, unknownScore);
      start += character.length;
    }
    /** @type {Found[]} */
    const path = [];
    for (let end = word.length; end > 0; end = best[end].start) {
      const later = path.at(-1);
      if (later && later.id === model.unk_id && best[end].id === model.unk_id) later.start = best[end].start;
      else path.push(best[end]);
    }
    return path.reverse().flatMap((found) => {
      if (found.id !== model.unk_id) return [found];
      const text = word.slice(found.start, found.end);
      const bytes = model.byte_fallback && !vocabulary.has(text) ? fallbackIds(text, vocabulary) : null;
      return (bytes ?? [vocabulary.get(text) ?? found.id]).map((id) => ({ ...found, id }));
    });
  };
}

/** @param {Json} model @param {Vocabulary} vocabulary @returns {Model} */
function wordPiece(model, vocabulary) {
  let longest = 0;
  for (const token of vocabulary.keys()) longest = Math.max(longest, token.length);
  return (word) => {
    const unknown = () => [{ id: requireUnknown(vocabulary.get(model.unk_token)), start: 0, end: word.length }];
    if ([...word].length > model.max_input_chars_per_word) return unknown();
    const found = [];
    for (let start = 0, end; start < word.length; start = end) {
      const prefix = start ? model.continuing_subword_prefix : "";
      let id;
      end = Math.min(word.length, start + longest);
      while (end > start && (id = vocabulary.get(prefix + word.slice(start, end))) === undefined) end--;
      if (id === undefined) return unknown();
      found.push({ id, start, end });
    }
    return found;
  };
}

/** @type {Record<string, (model: Json, vocabulary: Vocabulary) => Model>} */
const MODELS = {
  BPE: bpe,
  Unigram: unigram,
  WordPiece: wordPiece,
  WordLevel: (model, vocabulary) => (word) => [
    { id: requireUnknown(vocabulary.get(word) ?? vocabulary.get(model.unk_token)), start: 0, end: word.length },
  ],
};

/** @param {Json} model Old files state no type. */
function modelType(model) {
  if (model.type) return model.type;
  if (model.merges) return "BPE";
  if (Array.isArray(model.vocab)) return "Unigram";
  return "max_input_chars_per_word" in model ? "WordPiece" : "WordLevel";
}

// Added tokens

/** @typedef {{id: number, content: string, special: boolean, normalized: boolean, single_word: boolean, lstrip: boolean, rstrip: boolean}} AddedToken */

/**
 * @param {Map<string, AddedToken>} tokens By the text that is looked for. The leftmost wins, and then the longest.
 * @returns {(piece: Piece, plain: boolean) => [Piece, AddedToken | null][]}
 */
function addedTokenFinder(tokens) {
  const lengths = lengthsOf(tokens.keys());
  return (piece, plain) => {
    const { text } = piece;
    /** @type {[Piece, AddedToken | null][]} */
    const parts = [];
    let done = 0;
    for (let at = 0; at < text.length; ) {
      const length = lengths.get(text[at])?.findLast((each) => at + each <= text.length && tokens.has(text.slice(at, at + each)));
      let [start, end] = [at, (at += length ?? 1)];
      const token = length && tokens.get(text.slice(start, end));
      if (!token || (plain && token.special)) continue;
      const [before, after] = [[...text.slice(Math.max(0, start - 2), start)].at(-1), [...text.slice(end, end + 2)][0]];
      if (token.single_word && [before, after].some((each) => IS.rustWord.test(each ?? ""))) continue;
      if (token.lstrip) start = done + pastSpaces(text.slice(done, Math.max(done, start)), Math.max(0, start - done), -1);
      if (token.rstrip) end = end < done ? done : pastSpaces(text, end, 1);
      if (done < start) parts.push([piece.slice(done, start), null]);
      if (start < end) parts.push([piece.slice(start, end), token]);
      done = end;
    }
    if (done < text.length) parts.push([piece.slice(done, text.length), null]);
    return parts;
  };
}

// Decoders

const BYTE_TOKEN = /^<0x([\dA-F]{2})>$/i;
const STRICT_UTF8 = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true });

/** @param {Iterable<number>} bytes Null unless they are UTF-8. */
function strictlyDecoded(bytes) {
  try {
    return STRICT_UTF8.decode(Uint8Array.from(bytes));
  } catch {
    return null;
  }
}

/** @param {string} text @param {string} old @param {string} content In which `$&` is text like any other. */
const swapped = (text, old, content) => text.replaceAll(old, () => content);

/** @type {Record<string, (step: Json) => (tokens: string[]) => string[]>} */
const DECODERS = {
  Fuse: () => (tokens) => [tokens.join("")],
  ByteLevel: () => (tokens) => {
    const bytes = tokens.flatMap((token) => {
      const spelt = Array.from(token, (character) => BYTE_OF.get(character) ?? -1);
      return spelt.includes(-1) ? [...UTF8.encode(token)] : spelt;
    });
    return [FROM_UTF8.decode(Uint8Array.from(bytes))];
  },
  ByteFallback: () => (tokens) => {
    /** @type {(string | number[])[]} */
    const runs = [];
    for (const token of tokens) {
      const [last, byte] = [runs.at(-1), parseInt(BYTE_TOKEN.exec(token)?.[1] ?? "", 16)];
      if (Number.isNaN(byte)) runs.push(token);
      else if (Array.isArray(last)) last.push(byte);
      else runs.push([byte]);
    }
    return runs.flatMap((run) => (Array.isArray(run) ? (strictlyDecoded(run) ?? run.map(() => "\ufffd")) : run));
  },
  Metaspace: (step) => (tokens) =>
    tokens.map((token, index) => swapped(token, step.replacement, index || prependScheme(step) === "never" ? " " : "")),
  BPEDecoder: (step) => (tokens) => tokens.map((token, index) => swapped(token, step.suffix, index < tokens.length - 1 ? " " : "")),
  Replace(step) {
    const pattern = patternOf(step.pattern);
    return (tokens) => tokens.map((token) => new Piece(0).add(token, 0).replace(pattern, step.content).text);
  },
  Strip(step) {
    const content = literally(step.content).source;
    const ends = new RegExp(`^${content}{0,${step.start}}|${content}{0,${step.stop}}$`, "gu");
    return (tokens) => tokens.map((token) => token.replace(ends, ""));
  },
  WordPiece: (step) => (tokens) =>
    tokens.map((token, index) => {
      if (index) token = token.startsWith(step.prefix) ? token.slice(step.prefix.length) : ` ${token}`;
      if (!step.cleanup) return token;
      return token.replace(/ (?=[.?!,])/g, "").replaceAll(" ' ", "'").replaceAll(" do not", " don't").replace(/ (?=n't|'m|'s|'ve|'re)/g, "");
    }),
};

// The tokenizer

/**
 * @typedef {object} Encoding
 * @property {number[]} ids
 * @property {Span[]} offsets In code points, and never trimmed. The library's shift after a dropped symbol; these do not.
 * @property {Span[]} dropped What a BPE with no unknown token skipped.
 */

class Tokenizer {
  /** @param {Json} definition A parsed tokenizer.json. */
  constructor(definition) {
    const { model } = definition;
    if (!model?.vocab) throw new Error("This is not a tokenizer.json: it has no vocabulary.");
    const type = modelType(model);
    const makeModel = covered(MODELS, type, "model");
    this.normalisers = stepsOf(definition.normalizer).map((step) => covered(NORMALISERS, step.type, "normaliser")(step));
    this.preTokenizers = stepsOf(definition.pre_tokenizer).map((step) => covered(PRE_TOKENIZERS, step.type, "pre-tokenizer")(step));
    this.decoders = definition.decoder && stepsOf(definition.decoder).map((step) => covered(DECODERS, step.type, "decoder")(step));

    /** @type {Vocabulary} */
    const vocabulary = new Map();
    /** @type {string[]} By id, as the vocabulary spells them. */
    this.tokens = [];
    if (type === "Unigram") for (const [token] of model.vocab) vocabulary.set(token, this.tokens.push(token) - 1);
    else for (const token in model.vocab) vocabulary.set(token, model.vocab[token]), (this.tokens[model.vocab[token]] = token);
    this.model = makeModel(model, vocabulary);

    // The library gives added tokens the next free ids, whatever ids the file states.
    let nextId = type === "Unigram" ? model.vocab.length : vocabulary.size;
    /** @type {Map<number, AddedToken>} */
    this.added = new Map();
    /** @type {Map<string, AddedToken>[]} */
    const [asTyped, onceNormalised] = [new Map(), new Map()];
    for (const stated of definition.added_tokens ?? []) {
      if (!stated.content) continue;
      const token = { ...stated, id: vocabulary.get(stated.content) ?? nextId++ };
      const [sought, text] = token.normalized ? [onceNormalised, this.normalise(token.content)] : [asTyped, token.content];
      if (!text || sought.has(text) || this.added.has(token.id)) throw new NotCovered(`its added token “${token.content}”`);
      sought.set(text, token);
      this.added.set(token.id, token);
      this.tokens[token.id] = text;
    }
    this.findAsTyped = addedTokenFinder(asTyped);
    this.findOnceNormalised = addedTokenFinder(onceNormalised);
    /** @type {number | undefined} */
    this.unknownId = model.unk_id ?? vocabulary.get(model.unk_token) ?? asTyped.get(model.unk_token)?.id;
  }

  /** @param {string} text */
  normalise(text) {
    return this.normalisers.reduce((piece, step) => step(piece), new Piece(0).add(text, 0)).text;
  }

  /**
   * Without BOS or EOS. Half of a surrogate pair is read as U+FFFD.
   * @param {string} text
   * @param {boolean} plain Whether special tokens are ordinary text.
   * @returns {Encoding}
   */
  encode(text, plain = false) {
    const input = new Piece(0);
    let position = 0;
    for (const character of text.replace(/\p{Cs}/gu, "\ufffd")) input.add(character, position++);

    /** @type {Encoding} */
    const encoding = { ids: [], offsets: [], dropped: [] };
    const emit = (/** @type {Piece} */ piece, /** @type {number} */ id, start = 0, end = piece.text.length) => {
      encoding.ids.push(id);
      encoding.offsets.push(piece.span(start, end));
    };
    /** @param {Piece} piece @param {number} stage How many pre-tokenizers it has been through. */
    const cut = (piece, stage) => {
      if (stage < this.preTokenizers.length) for (const part of this.preTokenizers[stage](piece)) cut(part, stage + 1);
      else {
        const found = this.model(piece.text, (start, end) => encoding.dropped.push(piece.span(start, end)));
        for (const { id, start, end } of found) emit(piece, id, start, end);
      }
    };
    for (const [typed, typedToken] of this.findAsTyped(input, plain)) {
      if (typedToken) {
        emit(typed, typedToken.id);
        continue;
      }
      const normalised = this.normalisers.reduce((piece, step) => step(piece), typed);
      for (const [piece, token] of this.findOnceNormalised(normalised, plain)) {
        if (token) emit(piece, token.id);
        else cut(piece, 0);
      }
    }
    return encoding;
  }

  /** @param {number[]} ids Special tokens are kept. */
  decode(ids) {
    let tokens = ids.map((id) => this.tokens[id]);
    if (!this.decoders) return tokens.join(" ");
    for (const step of this.decoders) tokens = step(tokens);
    return tokens.join("");
  }
}
