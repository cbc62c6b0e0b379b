// What the browser keeps: the key of the visitor's workspace, and the page's text and choices.
// A Space is a cross-site frame, which may get no cookies, so this is web storage, and even that may be refused.
{
  const linkInAddress = () => location.search.replace(/[?&]__\w+=[^&]*/g, "") + location.hash;
  const link = linkInAddress();
  // Values are kept by history entry, so that Back, Forward and a reload each bring back what that entry showed.
  const entry = history.state?.tokenloupe?.entry ?? tokenloupe.randomHex();
  let values = null; // Until the page has been restored, its values are only the defaults.
  let changed = {};
  let saving = null;

  // Gradio hands over live proxies, which cannot be stored and may change later.
  const plain = (value) => JSON.parse(JSON.stringify(value));

  function read(storage, name) {
    try {
      return JSON.parse(window[storage].getItem(`tokenloupe:${name}`));
    } catch {
      return null;
    }
  }

  function write(storage, name, value) {
    try {
      window[storage].setItem(`tokenloupe:${name}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  function forget(storage, isNamed) {
    try {
      for (const name of Object.keys(window[storage]).filter(isNamed)) window[storage].removeItem(name);
    } catch {
      // Storage that is refused holds nothing.
    }
  }

  // Without storage, the history entry still carries a page over a reload.
  function keepInHistory(more) {
    // After a change of the fragment alone, this page lives on for a moment under another page's entry.
    if (linkInAddress() !== link) return;
    history.replaceState({ ...history.state, tokenloupe: { ...history.state?.tokenloupe, entry, ...more } }, "");
  }

  function save() {
    clearTimeout(saving);
    saving = null;
    if (!values) return;
    if (write("sessionStorage", `entry:${entry}`, values)) {
      write("sessionStorage", `last-entry:${link}`, entry);
      if (!history.state?.tokenloupe) keepInHistory({}); // Gradio's API page leaves an entry with no state.
    } else {
      forget("sessionStorage", (name) => name.endsWith(entry));
      keepInHistory({ values });
    }
    // Only what the visitor changed, so that opening someone's link does not write over their own text.
    if (!write("localStorage", "values", { ...read("localStorage", "values"), ...changed })) tokenloupe.canStore = false;
    if (tokenloupe.isKept && Object.keys(changed).length) tokenloupe.ask?.("keep", { settings: changed });
    changed = {};
  }

  const key = read("localStorage", "key") ?? history.state?.tokenloupe?.key ?? tokenloupe.randomHex();
  const canStore = write("localStorage", "key", key);
  keepInHistory(canStore ? {} : { key });

  Object.assign(tokenloupe, {
    key,
    canStore,
    uploads: 0,
    hasWork: false,

    // This entry's own values; else those of the last visit, unless a link says what to show.
    recall() {
      let own = read("sessionStorage", `entry:${entry}`) ?? history.state?.tokenloupe?.values;
      // A frame gets a new entry when the page around it is reloaded. With no link, this tab's values outrank another's.
      if (window !== top || !link) own ??= read("sessionStorage", `entry:${read("sessionStorage", `last-entry:${link}`)}`);
      if (own) return JSON.stringify({ reloaded: true, values: own });
      return JSON.stringify({ reloaded: false, values: read("localStorage", "values") ?? {} });
    },

    // The tab that the visitor opened before the page was restored, even if they have reloaded it since.
    earlyTab: () => history.state?.tokenloupe?.earlyTab,

    startRemembering(restored) {
      keepInHistory({ earlyTab: null });
      values = plain(restored);
      if (this.isKept && !link) this.ask?.("keep", { settings: values });
      save();
    },

    remember(now) {
      if (!values) return;
      for (const [name, value] of Object.entries(plain(now))) {
        if (JSON.stringify(value) === JSON.stringify(values[name])) continue;
        values[name] = value;
        changed[name] = value;
        if (name === "text" || name === "gold") this.hasTyped = true;
      }
      saving ??= setTimeout(save, 300);
    },

    settings: () => values,

    // Gets this browser the work that the server has for it, and learns whether that is kept on this computer.
    async welcome() {
      const sent = { method: "POST", body: JSON.stringify({ key }) };
      this.isKept = await fetch("welcome", sent).then((reply) => reply.json()).catch(() => this.isKept);
    },

    // Other work has been opened. An entry with no values gets that work's settings, whatever link is in the address.
    reopen() {
      values = {};
      changed = {};
      save();
      values = null;
      write("localStorage", "values", {});
      Object.assign(this, { hasWork: false, hasTyped: false });
      location.reload();
    },

    forgetAndReload() {
      values = null;
      write("localStorage", "values", {});
      forget("sessionStorage", (name) => name.startsWith("tokenloupe:"));
      keepInHistory({ values: null });
      Object.assign(this, { hasWork: false, hasTyped: false });
      location.reload();
    },
  });

  if (window.tokenloupeWelcomes) tokenloupe.welcomed = tokenloupe.welcome();

  addEventListener("click", ({ target }) => {
    if (values || !target.closest('[role="tab"], .overflow-dropdown button')) return;
    setTimeout(() => {
      const panel = [...document.querySelectorAll('[role="tabpanel"]')].find((panel) => panel.offsetParent);
      if (!values) keepInHistory({ earlyTab: panel?.id.replace("tab-", "") });
    });
  }, { capture: true });
  addEventListener("pagehide", save);
  addEventListener("beforeunload", (event) => {
    save();
    const isUnsaved = !tokenloupe.canStore && (tokenloupe.hasWork || tokenloupe.hasTyped);
    if (isUnsaved || tokenloupe.uploads) event.preventDefault();
  });
}
