// Files that are chosen or dropped, as pairs of a file and its name.

import { byId } from "./dom.js";

const isHidden = (name) => name.split("/").some((part) => part.startsWith("."));

/** Call `receive` with each batch of files. */
export function onFiles(receive) {
  const offer = (pairs) => receive(pairs.filter(([, name]) => !isHidden(name)));
  for (const [button, input] of [["add", "files"], ["add-folder", "folder"]].map((ids) => ids.map(byId))) {
    button.onclick = () => input.click();
    input.onchange = () => {
      offer([...input.files].map((file) => [file, file.webkitRelativePath || file.name]));
      input.value = "";
    };
  }
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = async (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    offer((await Promise.all(items.map(dropped))).flat());
  };
}

function dropped(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  return entry?.isDirectory ? within(entry) : [[file, file.name]];
}

async function within(entry) {
  if (entry.isFile) return [[await new Promise((...settle) => entry.file(...settle)), entry.fullPath.slice(1)]];
  const [reader, found] = [entry.createReader(), []];
  // A folder's entries come a hundred at a time.
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const inner of batch) found.push(...(await within(inner)));
  }
  return found;
}
