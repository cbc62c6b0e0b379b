// What Gradio's events call: cutting the text, and saving and copying texts that the server hands over.
window.tokenloupe = {
  randomHex() {
    return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  },

  // The Split tab may not be drawn yet, so what it needs is kept for it. `loads` changes when a tokenizer arrives.
  cut(text, tokenizers, options, loads) {
    // By the time that Gradio tells of one keystroke, the next may be in the box.
    if (document.activeElement.matches("#text textarea")) text = document.activeElement.value;
    text = (text ?? "").toWellFormed?.() ?? text ?? "";
    this.remember({ text });
    if (!loads) return;
    this.split = { key: this.key, text, tokenizers: tokenizers ?? [], options: options ?? [], loads };
    dispatchEvent(new Event("tokenloupe:split"));
  },

  // Under the control that was last pressed. In a frame as tall as its content, the foot of the page is far away.
  say(message, style = "") {
    this.unsay();
    const toast = Object.assign(document.createElement("div"), { className: `tl-toast ${style}` });
    toast.setAttribute("role", "status");
    document.body.append(toast);
    toast.textContent = message;
    const { left, bottom } = this.lastPressed ?? { left: 8, bottom: scrollY };
    toast.style.left = `${Math.max(4, Math.min(left, document.documentElement.clientWidth - toast.offsetWidth - 4))}px`;
    toast.style.top = `${bottom + 6}px`;
    setTimeout(() => toast.remove(), 3000 + 40 * message.length);
  },

  unsay() {
    for (const toast of document.querySelectorAll(".tl-toast")) toast.remove();
  },

  // A second press, since a sandboxed frame may show no dialog.
  confirmed(button) {
    if (button.dataset.asked) return true;
    const label = button.textContent;
    button.dataset.asked = "yes";
    button.textContent = button.dataset.confirm;
    button.addEventListener("blur", () => {
      delete button.dataset.asked;
      button.textContent = label;
    }, { once: true });
    button.focus();
    return false;
  },

  save({ name, text, base64, problem }) {
    if (problem) return this.say(problem, "bad");
    // Without a byte order mark, Excel reads a CSV as a legacy encoding.
    const content = base64 ? Uint8Array.from(atob(base64), byte => byte.charCodeAt(0)) : text;
    const blob = new Blob([name.endsWith(".csv") ? "\ufeff" : "", content]);
    const href = URL.createObjectURL(blob);
    this.download(href, name);
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  },

  download(href, name = "") {
    Object.assign(document.createElement("a"), { href, download: name }).click();
  },

  async copy({ text, what, problem }) {
    if (problem) return this.say(problem, "bad");
    try {
      await navigator.clipboard.writeText(text);
      this.say(`${what}: copied.`);
    } catch {
      // Browsers refuse the clipboard on plain http, and some do after any wait for the server.
      this.save({ name: "tokenloupe.txt", text });
      this.say(`${what}: the browser refused to copy, so it was downloaded.`);
    }
  },
};

// Gradio tells of a keystroke too, but only after it has resized the box.
addEventListener("input", ({ target }) => {
  const { tokenizers, options, loads } = tokenloupe.split ?? {};
  if (target.matches("#text textarea")) tokenloupe.cut(target.value, tokenizers, options, loads);
}, { capture: true });

addEventListener("click", (event) => {
  const button = event.target.closest("button, a");
  if (!button) return;
  const { left, bottom } = button.getBoundingClientRect();
  tokenloupe.lastPressed = { left: left + scrollX, bottom: bottom + scrollY };
  // The second click of a double click would repeat a button's work, or confirm what the first only asked.
  if (event.detail > 1 && button.matches(".sm, .md, .lg, [data-event]")) event.stopPropagation();
  else tokenloupe.unsay(); // What was said of the last press would seem to be about this one.
}, { capture: true });

// Gradio names a chosen item's remove button by its place in the list, as in "Remove 15".
for (const approach of ["focusin", "pointerover"]) {
  addEventListener(approach, ({ target }) => {
    const button = target.closest?.(".token > .token-remove");
    if (button) button.title = `Remove ${button.parentElement.textContent.trim()}`;
  });
}

// A link pasted over this page's address changes only the fragment, which loads nothing by itself.
addEventListener("hashchange", () => location.reload());
