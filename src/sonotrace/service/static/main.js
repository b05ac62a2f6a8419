// The page as a whole: listing, adding, removing and exporting scans.

import { byId, element } from "./dom.js";
import { onFiles } from "./files.js";
import "./keys.js";
import { complain, say } from "./message.js";
import { open, openId } from "./scan.js";
import * as server from "./server.js";
import * as worklist from "./worklist.js";

const MILLISECONDS_BETWEEN_LISTS = 1500;
let timer;

const reported = (action) => (given) => action(given).catch((error) => complain(error.message));

/** List the scans, and open `preferred` if it is among them. */
async function refresh(preferred) {
  clearTimeout(timer);
  const rows = await server.list();
  worklist.showAll(rows);
  const id = [preferred, openId()].find(worklist.has) ?? rows[0]?.id;
  if (id !== openId()) open(id);
  if (worklist.waiting()) timer = setTimeout(reported(refresh), MILLISECONDS_BETWEEN_LISTS);
}

async function add(files) {
  const [added, failures] = [[], []];
  for (const [place, [file, name]] of files.entries()) {
    say(`Assessing ${place + 1} of ${files.length}…`, "lasting");
    try {
      added.push(await server.upload(file, name));
    } catch (error) {
      failures.push(`${name} was not added. ${error.message}`);
    }
  }
  added.sort((one, other) => (other.probability ?? -1) - (one.probability ?? -1));
  await refresh(added[0]?.id);
  const more = failures.length > 5 ? [`Nor were ${failures.length - 5} more.`] : [];
  complain([...failures.slice(0, 5), ...more].join("\n"));
}

onFiles(reported(add));
byId("worklist").onclick = ({ target }) => target.closest("button") && open(target.closest("button").value);
byId("remove").onclick = reported(async () => {
  const next = worklist.neighbour(1) ?? worklist.neighbour(-1);
  if (!confirm("Delete the uploaded copy of this scan? It will no longer be exported.")) return;
  await server.remove(openId());
  await refresh(next);
});
byId("export").onclick = reported(async () => {
  const href = URL.createObjectURL(await server.exported());
  element("a", { href, download: "sonotrace-review.zip" }).click();
  URL.revokeObjectURL(href);
  say("Exported. Unpack it, and fill in label and patient in cohort.csv from pathology.");
});

reported(refresh)(location.hash.slice(1));
