const HOST_KEY = "kibitz-host";
export const NAME_KEY = "kibitz-name";

/** Keeps the token from the link that `kibitz serve` prints, and takes it out of the address. */
export function rememberHost() {
  const token = new URLSearchParams(location.hash.slice(1)).get("host");
  if (!token) return;
  localStorage.setItem(HOST_KEY, token);
  history.replaceState(null, "", location.pathname);
}

/** The host's token, in the form in which a WebSocket can send it. */
export function hostProtocols() {
  const token = localStorage.getItem(HOST_KEY);
  return token && /^[\w-]+$/.test(token) ? [`host.${token}`] : [];
}

/**
 * A GET, or with a body a POST. It rejects with the server's reason.
 * @param {string} path
 * @param {object} [body] JSON, or a file
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const token = localStorage.getItem(HOST_KEY);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  if (body && !(body instanceof Blob)) headers.set("Content-Type", "application/json");
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers,
    body: body instanceof Blob ? body : body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.reason ?? `The server answered ${response.status}.`);
  return answer;
}

/** The token that this page's address ends in. */
export function linkToken() {
  return location.pathname.split("/").filter(Boolean).at(-1) ?? "";
}
