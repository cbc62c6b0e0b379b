// What Gradio's events call: cutting the text, and saving and copying texts that the server hands over.
window.tokenloupe = {
  // The Split tab may not be drawn yet, so what it needs is kept for it. `loads` changes when a tokenizer arrives.
  cut(session, text, tokenizers, options, loads) {
    if (!session) return;
    // By the time that Gradio tells of one keystroke, the next may be in the box.
    if (document.activeElement.matches("#text textarea")) text = document.activeElement.value;
    this.split = { session, text: (text ?? "").toWellFormed?.() ?? text ?? "", tokenizers: tokenizers ?? [], options: options ?? [], loads };
    dispatchEvent(new Event("tokenloupe:split"));
  },

  say(message) {
    const toast = document.createElement("div");
    toast.className = "tl-toast";
    toast.setAttribute("role", "status");
    document.body.append(toast);
    toast.textContent = message;
    setTimeout(() => toast.remove(), 3000);
  },

  save({ name, text, problem }) {
    if (problem) return this.say(problem);
    // Without a byte order mark, Excel reads a CSV as a legacy encoding.
    const blob = new Blob([name.endsWith(".csv") ? "\ufeff" : "", text]);
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  },

  async copy({ text, what, problem }) {
    if (problem) return this.say(problem);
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
  const { session, tokenizers, options, loads } = tokenloupe.split ?? {};
  if (target.matches("#text textarea")) tokenloupe.cut(session, target.value, tokenizers, options, loads);
}, { capture: true });

// The second click of a double click would repeat a button's work once the first has ended.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button:is(.sm, .md, .lg)")) event.stopPropagation();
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
