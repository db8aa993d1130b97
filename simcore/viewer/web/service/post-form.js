// Takes scenarios and replays from the user: typed, chosen, dropped or pasted.

import { $ } from "../util/dom.js";
import { showToast } from "../util/messages.js";
import { restore, storeOnLeaving } from "../util/storage.js";

/** @param {(body: Blob, name?: string) => Promise<void>} post */
export function mountPostForm(post) {
  const form = /** @type {HTMLFormElement} */ ($("form"));
  const text = /** @type {HTMLTextAreaElement} */ ($("scenario"));
  const picker = /** @type {HTMLInputElement} */ ($("files"));
  let running = false;
  text.value = restore("scenario", "");
  storeOnLeaving("scenario", () => text.value);
  $("use-example").hidden = text.value !== "";

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!text.value.trim()) return showToast("Paste a scenario first, or use the example.");
    if (running) return;
    running = true;
    await post(new Blob([text.value]));
    running = false;
  };
  text.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  text.oninput = () => $("use-example").toggleAttribute("hidden", text.value !== "");
  $("use-example").onclick = () => {
    text.value ||= /** @type {HTMLTemplateElement} */ ($("example")).content.textContent;
    $("use-example").hidden = true;
    text.focus();
  };

  /** Posts files one at a time, so that they cannot fill the queue. @param {FileList | null} [files] */
  async function postFiles(files) {
    for (const file of [...(files ?? [])]) await post(file, file.name);
  }
  $("choose").onclick = () => picker.click();
  picker.onchange = () => {
    postFiles(picker.files);
    picker.value = ""; // So that the same file can be chosen again, once it is fixed.
  };
  addEventListener("paste", (event) => {
    if (event.clipboardData?.files.length) event.preventDefault();
    postFiles(event.clipboardData?.files);
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") postFiles(event.dataTransfer.files);
    });
  }
}
