// The fragment never reaches the server by itself, so send it, with the text once the reader changes that.
const box = document.querySelector("textarea");
let edited = false;
let busy = false;
let stale = false;

async function draw() {
  if (busy) return void (stale = true);
  busy = true;
  try {
    const body = JSON.stringify({ query: location.search, fragment: location.hash, text: edited ? box.value : null });
    const reply = await (await fetch(location.pathname, { method: "POST", body })).json();
    element.innerHTML = reply.html;
    box.hidden = reply.text === null;
    if (!edited) box.value = reply.text;
    for (const callback of watchers) callback();
  } catch {
    element.textContent = "tokenloupe cannot be reached.";
  }
  busy = false;
  if (stale) {
    stale = false;
    draw();
  }
}

box.addEventListener("input", () => {
  edited = true;
  draw();
});
document.getElementById("open").href = `./${location.search}${location.hash}`;
draw();
