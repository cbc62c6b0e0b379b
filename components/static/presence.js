// Gradio supplies `element`, `server` and `trigger`. Tells the server that the page is still open, shows the progress
// of work that goes on without it, and has the page catch up when the workspace has changed.
const IDLE_MS = 15000;
const WORKING_MS = 600;
const SILENT_MS = 10000;
let timer = null;

// These calls bypass Gradio's queue, which answers a broken connection by reloading the page.
tokenloupe.ask = (name, values) => server[name]({ key: tokenloupe.key, ...values }).catch(() => null);

function showConnection(isUp) {
  const warning = element.querySelector("[data-lost]");
  if (isUp && !warning.hidden) dispatchEvent(new Event("tokenloupe:reconnected"));
  warning.hidden = isUp;
}

async function pulse() {
  const silence = new Promise((resolve) => setTimeout(resolve, SILENT_MS));
  const reply = await Promise.race([tokenloupe.ask("pulse"), silence]);
  showConnection(Boolean(reply));
  clearTimeout(timer);
  timer = setTimeout(pulse, reply?.working === false ? IDLE_MS : reply ? WORKING_MS : 2000);
  if (!reply) return;
  if (tokenloupe.isKept && !reply.kept) {
    // The server restarted before there was any work to know this browser by.
    await tokenloupe.welcome();
    tokenloupe.ask("keep", { settings: tokenloupe.settings() ?? {} });
    return tokenloupe.catchUp();
  }
  tokenloupe.hasWork = reply.holds;
  element.querySelector("[data-unsaved]").hidden = tokenloupe.canStore || !reply.holds;
  const bar = document.querySelector("[data-job] progress");
  if (bar && reply.stage) {
    bar.parentElement.firstChild.textContent = reply.stage;
    if (reply.share === null) bar.removeAttribute("value");
    else bar.value = reply.share;
  }
  if (tokenloupe.revision && reply.revision !== tokenloupe.revision) tokenloupe.catchUp();
}

tokenloupe.catchUp = () => trigger("input");
tokenloupe.caughtUp = (revision) => {
  tokenloupe.revision = revision;
  pulse();
};
for (const sign of ["online", "offline", "tokenloupe:unanswered"]) addEventListener(sign, pulse);
document.addEventListener("visibilitychange", () => document.hidden || pulse());
