// Gradio supplies `element` and `trigger`. Announces the files of one choice or one drop, sends them, and then their ids.
const input = element.querySelector("input");
const line = element.querySelector("[aria-live]");
const mostMb = Number(input.dataset.mostMb);

function tell(message, style) {
  line.replaceChildren(Object.assign(document.createElement("p"), { className: style, textContent: message }));
}

class Refusal extends Error {}

async function ask(address, method, body) {
  const reply = await (await fetch(address, { method, body })).json();
  if (reply.problem) throw new Refusal(reply.problem);
  return reply;
}

async function send(files) {
  if (!files.length) return;
  dispatchEvent(new Event("tokenloupe:upload"));
  const mb = files.reduce((sum, file) => sum + file.size, 0) / 1e6;
  if (mb > mostMb) return tell(`That is ${mb.toFixed(1)} MB, and the limit is ${mostMb} MB.`, "tl-problem");
  tokenloupe.uploads += 1;
  try {
    tell(`Uploading ${files[0].name}…`, "tl-note");
    const listed = files.map((file) => [file.name.toWellFormed?.() ?? file.name, file.size]);
    const announcement = { key: tokenloupe.key, files: listed, is_project: "project" in input.dataset };
    const { paths } = await ask("upload", "POST", JSON.stringify(announcement));
    for (const [number, file] of files.entries()) {
      tell(`Uploading ${file.name}…`, "tl-note");
      await ask(`upload?${new URLSearchParams({ path: paths[number] })}`, "PUT", file);
    }
    line.replaceChildren();
    trigger("upload", { paths });
  } catch (error) {
    tell(error instanceof Refusal ? error.message : "The upload broke off. Try again.", "tl-problem");
  } finally {
    tokenloupe.uploads -= 1;
  }
}

// A refusal is out of date once other files are chosen, here or at another button.
addEventListener("tokenloupe:upload", () => line.querySelector(".tl-problem")?.remove());
input.addEventListener("change", () => {
  const files = [...input.files];
  input.value = ""; // So that the same file can be chosen again.
  send(files);
});
element.addEventListener("dragover", (event) => event.preventDefault());
element.addEventListener("drop", (event) => {
  event.preventDefault();
  send([...event.dataTransfer.files].slice(0, input.multiple ? undefined : 1));
});
