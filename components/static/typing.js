// Gradio supplies `element` and `server`. A keystroke goes straight to the server and its answer straight into
// the page: a Gradio event costs the browser several times as long as the cutting does.
const SMALL_EDIT = 40;
let asked = null;
let at = 0;
let busy = false;
let stale = false;

function update() {
  const next = tokenloupe.split;
  if (!next || JSON.stringify(next) === JSON.stringify(asked)) return;
  if (next.text !== asked?.text) {
    // Typing shows the page that is being typed on. A new text starts from its first.
    const box = document.querySelector("#text textarea");
    const typed = asked && box === document.activeElement && Math.abs(next.text.length - asked.text.length) < SMALL_EDIT;
    at = typed ? [...next.text.slice(0, box.selectionStart)].length - 1 : 0;
  }
  asked = next;
  draw();
}

// One request at a time, so that a late reply never paints over a newer one.
async function draw() {
  if (busy) return void (stale = true);
  busy = true;
  const html = await server.draw({ ...asked, at }).catch(() => null);
  paint(html ?? '<p class="tl-problem" role="alert">tokenloupe cannot be reached. Your text is kept: type to try again.</p>');
  if (!html) dispatchEvent(new Event("tokenloupe:unanswered"));
  busy = false;
  if (stale) {
    stale = false;
    draw();
  }
}

function paint(html) {
  const fresh = document.createElement("template");
  // The segments are set aside as strings, so that only those that changed are parsed. Users' text in them is escaped.
  const cuts = [];
  fresh.innerHTML = html.replace(/(<div class="tl-text")([^>]*>)(.*?)(?=<\/div>)/gs, (_, start, attributes, segments) => {
    cuts.push(segments.match(/<span .*?<\/span>/gs) ?? []);
    return `${start} data-live${attributes}`;
  });
  clear();
  patch(element, fresh.content);
  for (const [index, text] of element.querySelectorAll(".tl-text").entries()) showSegments(text, cuts[index]);
}

const isText = (node) => node.className === "tl-text";

// Only what differs is touched, which is quicker, and keeps the focus and each card's scrolling.
function patch(old, fresh) {
  const [were, are] = [[...old.childNodes], [...fresh.childNodes]];
  let following = null;
  while (were.length && were.at(-1).isEqualNode(are.at(-1) ?? null)) [following] = [were.pop(), are.pop()];
  for (const [index, node] of are.entries()) {
    const twin = were[index];
    if (!twin) old.insertBefore(node, following);
    else if (twin.isEqualNode(node)) continue;
    else if (twin.nodeName !== node.nodeName || !node.attributes || isText(twin) !== isText(node)) twin.replaceWith(node);
    else {
      for (const { name } of [...twin.attributes]) if (!node.hasAttribute(name)) twin.removeAttribute(name);
      for (const { name, value } of node.attributes) if (twin.getAttribute(name) !== value) twin.setAttribute(name, value);
      if (!isText(node)) patch(twin, node);
    }
  }
  for (const extra of were.slice(are.length)) extra.remove();
}

element.addEventListener("click", ({ target }) => {
  if (!target.matches("button[data-from]")) return;
  at = Number(target.dataset.from);
  draw();
});
addEventListener("tokenloupe:reconnected", () => element.isConnected && asked && draw());
addEventListener("tokenloupe:split", () => element.isConnected && update());
update();
