// Calls the service that the page came from. The browser adds the token that it was given as a password.

/**
 * Returns the address of a route. It leaves out any password in the page's own address, which `fetch` refuses.
 * @param {string} path @param {Record<string, string>} [query]
 */
export function urlOf(path, query = {}) {
  const url = new URL(`.${path}`, location.origin + location.pathname);
  url.search = String(new URLSearchParams(query));
  return url.href;
}

/** Sends a request. Throws if no answer comes. @param {string} url @param {RequestInit} [options] */
export async function send(url, options) {
  try {
    return await fetch(url, options);
  } catch {
    throw new Error("The server does not answer. Is `simcore serve` still running?");
  }
}

/**
 * Returns a route's JSON. Throws the service's own words if it is an error.
 * @param {string} url @param {RequestInit} [options]
 */
export async function call(url, options) {
  const response = await send(url, options);
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({})); // A proxy's error is not JSON.
  throw new Error(refusal.error ?? `The server answered with status ${response.status}.`);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
