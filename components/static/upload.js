// Gradio supplies `element`, `trigger` and `upload`. Sends the files of one choice or one drop, and then their paths.
const input = element.querySelector("input");
const line = element.querySelector("[aria-live]");
const mostMb = Number(input.dataset.mostMb);

function tell(message, style) {
  line.replaceChildren(Object.assign(document.createElement("p"), { className: style, textContent: message }));
}

async function send(files) {
  if (!files.length) return;
  dispatchEvent(new Event("tokenloupe:upload"));
  const mb = files.reduce((sum, file) => sum + file.size, 0) / 1e6;
  if (mb > mostMb) return tell(`That is ${mb.toFixed(1)} MB, and the limit is ${mostMb} MB.`, "tl-problem");
  const paths = [];
  tokenloupe.uploads += 1;
  try {
    for (const file of files) {
      tell(`Uploading ${file.name}…`, "tl-note");
      paths.push((await upload(file)).path);
    }
    line.replaceChildren();
    trigger("upload", { paths });
  } catch {
    tell("The upload broke off. Try again.", "tl-problem");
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
