// Gradio supplies `element`, `server` and `trigger`. The list of words whose cuts a linguist corrects.
// What is shown is the server's last answer, with the edits that it has not yet had laid over it.
const STORED = "tokenloupe:edit:";
const RETRY_MS = 2000;
const SILENT_MS = 15000;
const JOINER = "\u200d";
const UNSENT = "Your last corrections have not reached the server yet. This browser keeps them, and keeps trying.";

const part = (selector) => element.querySelector(selector);
const control = (name) => part(`[data-do="${name}"]`);
const search = part("[type=search]");
const onlyCorrected = part("[type=checkbox]");
const list = part("ul");
const otherPages = new BroadcastChannel("tokenloupe:corrections");

let subject = {};
let page = null;
let answer = null;
let waiting = storedEdits();
let exchanging = null;
let isStale = false;
let retry = null;

// Each edit is stored under a name of its own, so that two pages never write over each other's.
function storedEdits() {
  try {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(STORED));
    return names.map((name) => JSON.parse(localStorage.getItem(name))).sort((one, other) => one.at - other.at);
  } catch {
    return [];
  }
}

function store(edit, isWaiting) {
  try {
    if (isWaiting) localStorage.setItem(STORED + edit.id, JSON.stringify(edit));
    else localStorage.removeItem(STORED + edit.id);
  } catch {
    // Without storage, an edit waits in this page alone.
  }
}

function make(action, more = {}) {
  const at = Math.max(Date.now(), (waiting.at(-1)?.at ?? 0) + 1);
  const edit = { id: tokenloupe.randomHex(), at, corpus: subject.corpus, action, ...more };
  waiting.push(edit);
  store(edit, true);
  warn("");
  paint();
  exchange();
}

// One call is on its way at a time, so that edits arrive in their order.
function exchange() {
  isStale = true;
  exchanging ??= (async () => {
    await null; // So that `exchanging` is set before it can be cleared.
    while (isStale) {
      isStale = false;
      await exchangeOnce();
    }
    exchanging = null;
  })();
  return exchanging;
}

function question(corpus) {
  const query = search.value.toWellFormed?.() ?? search.value;
  return { corpus, page, query, view: onlyCorrected.checked ? "corrected" : "all" };
}

async function exchangeOnce() {
  clearTimeout(retry);
  const corpus = waiting[0]?.corpus ?? subject.corpus;
  if (!corpus) return;
  const edits = waiting.filter((edit) => edit.corpus === corpus);
  const asked = question(corpus);
  const call = server.exchange({ key: tokenloupe.key, edits, ...asked }).catch(() => null);
  const reply = await Promise.race([call, new Promise((resolve) => setTimeout(resolve, SILENT_MS))]);
  if (!reply?.rows && !reply?.problem) {
    if (waiting.length) warn(UNSENT);
    retry = setTimeout(exchange, RETRY_MS);
    return;
  }
  for (const edit of edits) store(edit, false);
  waiting = waiting.filter((edit) => !edits.includes(edit));
  if (edits.length) otherPages.postMessage(null);
  if (reply.problem || part("[role=alert]").textContent === UNSENT) warn(reply.problem ?? "");
  if (reply.undone) speak(`Undone: ${reply.undone}`, true);
  if (reply.rows && JSON.stringify(asked) === JSON.stringify(question(subject.corpus))) {
    answer = reply;
    page = reply.page;
    draw();
  } else if (edits.length) {
    isStale = true;
  }
}

function warn(message) {
  Object.assign(part("[role=alert]"), { textContent: message, hidden: !message });
}

// What was undone may be on another page of the list, so it is shown too.
function speak(message, isShown = false) {
  part("[role=status]").textContent = message;
  part("[role=status]").classList.toggle("spoken", !isShown);
}

// The word's corrected cuts, or null if it has no correction. This follows `Corrections.apply`.
function correctionOf(row) {
  let cuts = row.correction;
  for (const edit of waiting.filter(({ corpus }) => corpus === subject.corpus)) {
    if (edit.action === "remove all") cuts = null;
    if (edit.word !== row.word) continue;
    cuts = edit.action === "remove" ? null : (cuts ?? edit.cuts).filter((cut) => cut !== edit.gap);
    if (edit.action === "cut") cuts.push(edit.gap);
  }
  return cuts;
}

const cutsOf = (row) => correctionOf(row) ?? row.cuts;
const rowOf = (item) => answer.rows[[...list.children].indexOf(item)];

function piecesOf(row) {
  const cuts = cutsOf(row);
  return row.letters.map((letter, index) => letter + (cuts.includes(row.gaps[index]) ? ", " : "")).join("");
}

function node(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(style, label, attributes, ...children) {
  return node("button", { type: "button", class: style, "aria-label": label, tabindex: -1, ...attributes }, ...children);
}

// Letters that join keep their joined forms, and a longer stroke carries the join across the gap between them.
function itemOf({ word, letters, gaps, strokes, direction, times }) {
  const units = letters.map((letter, index) => {
    const joins = { "data-before": strokes[index - 1] ? JOINER : "", "data-after": strokes[index] ? JOINER : "" };
    const unit = node("span", {}, node("span", { class: "letter", "aria-hidden": true, ...joins }, letter));
    if (index === gaps.length) return unit;
    const label = `Cut between ${letters.slice(0, index + 1).join("")} and ${letters.slice(index + 1).join("")}`;
    const stroke = node("span", { "data-stroke": strokes[index].repeat(8) });
    unit.append(button("gap", label, { "data-gap": gaps[index] }, stroke));
    return unit;
  });
  const toolbar = node(
    "div",
    { role: "toolbar", dir: direction },
    node("span", { class: "word" }, ...units),
    node("small", { dir: "ltr", title: "Times in the corpus" }, times ? `${times.toLocaleString("en", { notation: "compact" })}×` : ""),
    button("remove", `Remove the correction of ${word}`, { title: "Remove this correction" }, "↺"),
    button("right", `${word} is right`, { title: "This is right" }, "✓"),
  );
  toolbar.querySelector("button:not(.remove)").tabIndex = 0;
  return node("li", { "data-word": word }, toolbar);
}

// Rows are made anew only when the words change, so that an answer never takes away what is being pressed.
function draw() {
  part("section").hidden = !subject.tokenizer && !answer.total && !answer.canUndo;
  const items = [...list.children];
  if (answer.rows.length !== items.length || answer.rows.some((row, index) => row.word !== items[index].dataset.word)) {
    const focused = items.findIndex((item) => item.contains(document.activeElement));
    list.replaceChildren(...answer.rows.map(itemOf));
    list.dir = answer.rows[0]?.direction ?? "ltr";
    if (focused >= 0) (stopOf(list.children[focused] ?? list.lastChild) ?? search).focus();
  }
  paint();
}

function paint() {
  for (const item of list.children) {
    const row = rowOf(item);
    const isCorrected = correctionOf(row) !== null;
    const cuts = cutsOf(row);
    item.toggleAttribute("data-corrected", isCorrected);
    item.firstChild.setAttribute("aria-label", `${row.word}, cut as ${piecesOf(row)}`);
    item.querySelector(".right").setAttribute("aria-pressed", isCorrected);
    if (!isCorrected && stopOf(item).matches(".remove")) moveStop(item.querySelector(".right"));
    for (const gap of item.querySelectorAll(".gap")) gap.setAttribute("aria-pressed", cuts.includes(Number(gap.dataset.gap)));
  }
  part("section").toggleAttribute("data-unsaved", waiting.length > 0);
  part("[data-total]").textContent = `Only my corrections (${answer.total.toLocaleString("en")})`;
  part("[data-place]").textContent = answer.place;
  part("[data-advice]").textContent = answer.advice;
  onlyCorrected.disabled = !subject.tokenizer;
  control("train").hidden = !subject.tokenizer;
  control("remove all").hidden = !onlyCorrected.checked || !answer.total;
  Object.assign(control("copy"), { hidden: !answer.offer, textContent: answer.offer?.label ?? "" });
  // A button that is `disabled` would drop the keyboard's focus.
  control("previous").setAttribute("aria-disabled", !answer.page);
  control("next").setAttribute("aria-disabled", !answer.hasNext);
  control("undo").setAttribute("aria-disabled", !answer.canUndo && !waiting.length);
}

// A word is one stop of the Tab key, and the arrow keys move within it.
const stopOf = (item) => item?.querySelector('[tabindex="0"]');

function moveStop(to) {
  const from = stopOf(to.closest("li"));
  from.tabIndex = -1;
  to.tabIndex = 0;
  if (from === document.activeElement) to.focus();
}

// A press on a letter counts for the gap that is nearest to it.
function nearestGap({ target, clientX, clientY }) {
  const distance = (gap) => {
    const { x, y, width, height } = gap.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, 10 * Math.max(0, y - clientY, clientY - y - height));
  };
  const gaps = target.closest(".letter")?.closest(".word").querySelectorAll(".gap") ?? [];
  return [...gaps].sort((one, other) => distance(one) - distance(other))[0];
}

list.addEventListener("click", (event) => {
  const pressed = event.target.closest("button") ?? nearestGap(event);
  if (!pressed) return;
  const row = rowOf(pressed.closest("li"));
  const shown = { word: row.word, cuts: cutsOf(row) };
  const gap = Number(pressed.dataset.gap);
  if (gap) make(shown.cuts.includes(gap) ? "join" : "cut", { ...shown, gap });
  else make(pressed.className, shown);
  speak(piecesOf(row));
});
list.addEventListener("focusin", ({ target }) => moveStop(target));
list.addEventListener("keydown", (event) => {
  const item = event.target.closest("li");
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const buttons = [...item.querySelectorAll("button")].filter((each) => each.offsetParent);
  const place = buttons.indexOf(event.target);
  const rightwards = item.firstChild.dir === "rtl" ? -1 : 1;
  const moves = {
    ArrowRight: buttons[place + rightwards],
    ArrowLeft: buttons[place - rightwards],
    ArrowDown: stopOf(item.nextElementSibling),
    ArrowUp: stopOf(item.previousElementSibling),
    Home: buttons[0],
    End: buttons.at(-1),
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  moves[event.key]?.focus();
});

function turnTo(wanted) {
  page = wanted;
  warn("");
  exchange();
}

const commands = {
  previous: () => turnTo(Math.max(page - 1, 0)),
  next: () => turnTo(page + 1),
  undo: () => make("undo"),
  "remove all": () => {
    make("remove all");
    control("undo").focus();
  },
  copy: () => {
    make("copy", { source: answer.offer.source });
    control("train").focus();
  },
  train: async () => {
    await exchange();
    if (!waiting.length) trigger("submit");
  },
};
element.addEventListener("click", ({ target, detail }) => {
  const pressed = target.closest('[data-do]:not([aria-disabled="true"])');
  if (pressed && !(pressed === control("train") && detail > 1)) commands[pressed.dataset.do]();
});
element.addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
  if (!isUndo || event.target === search) return;
  event.preventDefault();
  commands.undo();
});
element.addEventListener("input", () => turnTo(search.value || onlyCorrected.checked ? 0 : null));
otherPages.addEventListener("message", exchange);

tokenloupe.checking = {
  saved: () => waiting.length && exchange(),

  // `tokenloupe.subject` names the corpus and the tokenizer. It may have been set before this tab was drawn.
  refresh() {
    const now = tokenloupe.subject ?? {};
    if (now.corpus !== subject.corpus || now.tokenizer !== subject.tokenizer) {
      subject = now;
      page = null;
      search.value = "";
      onlyCorrected.checked = !subject.tokenizer;
      part("section").hidden = true;
      list.replaceChildren();
      speak("");
    }
    exchange();
  },
};
tokenloupe.checking.refresh();
