// What Gradio supplies to the tabs' scripts, for a page without Gradio.
const element = document.getElementById("results");
const trigger = () => {};
const watchers = [];
const watch = (_, callback) => watchers.push(callback);

const theme = new URLSearchParams(location.search).get("__theme");
const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
document.body.classList.toggle("dark", isDark);
addEventListener("beforeprint", () => document.body.classList.remove("dark"));
// Paper cannot be unfolded.
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
addEventListener("afterprint", () => document.body.classList.toggle("dark", isDark));
