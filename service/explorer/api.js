// Calls to the service. The token travels only in a header.

/** @import { Row } from "./types.js" */

const KEY = "pathloom-token";

/** The service answered, and said no. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {...number} statuses */
export const isRefusal = (error, ...statuses) => error instanceof Refusal && statuses.includes(error.status);

const token = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export const hasToken = () => token() !== null;

/** The value of the Authorization header. */
export const authorization = () => `Bearer ${token()}`;

/**
 * Keep a token for this tab, or with `localStorage` for every tab of this address.
 * @param {string} text
 */
export function keepToken(text, storage = sessionStorage) {
  forgetToken();
  // A header holds only ASCII, and a token that was pasted from a mail may bring other characters.
  storage.setItem(KEY, text.replace(/[^ -~]/g, "").trim());
}

export function forgetToken() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/**
 * The response of a route under `api/`. Parameters that are undefined are left out.
 * @param {string} path @param {Row} parameters @param {unknown} [body]
 */
export async function request(path, parameters = {}, method = "GET", body = undefined) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {
    method,
    headers: { Authorization: authorization(), "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("Pathloom does not answer. What you see may be out of date.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Refusal(refusal.detail ?? `Pathloom answered ${response.status}.`, response.status);
}

/**
 * The JSON that a route answers.
 * @param {string} path @param {Row} parameters @param {unknown} [body]
 */
export async function call(path, parameters = {}, method = "GET", body = undefined) {
  return (await request(path, parameters, method, body)).json();
}
