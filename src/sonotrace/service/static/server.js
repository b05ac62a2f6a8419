// Every call to the service.

const JSON_TYPE = { "Content-Type": "application/json" };

async function call(method, path, body) {
  const content = body instanceof FormData ? { body } : { body: JSON.stringify(body), headers: JSON_TYPE };
  const response = await fetch(`review/${path}`, { method, ...content }).catch(() => {
    throw new Error("sonotrace is not answering. Start it again with “sonotrace serve”.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `sonotrace failed with status ${response.status}.`);
}

const json = async (...request) => (await call(...request)).json();

export const list = () => json("GET", "scans");
export const read = (id) => json("GET", `scans/${id}`);
export const describe = (id, name, level) => json("PUT", `scans/${id}/descriptors/${name}`, { level });
export const point = (id, pointer) => json("PUT", `scans/${id}/pointer`, pointer);
export const undo = (id) => json("POST", `scans/${id}/undo`);
export const remove = (id) => call("DELETE", `scans/${id}`);
export const exported = async () => (await call("GET", "export")).blob();

export function upload(file, name) {
  const form = new FormData();
  form.append("file", file, name);
  return json("POST", "scans", form);
}

/** Return a decoded frame, or null if it cannot be shown. */
export function picture(id, frame) {
  const image = Object.assign(new Image(), { src: `review/scans/${id}/frames/${frame}` });
  return image.decode().then(() => image, () => null);
}
