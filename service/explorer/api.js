// Calls to the service. The token lives in this tab only, and travels only in a header.

const KEY = "pathloom-token";

export class SignedOut extends Error {}

export const hasToken = () => sessionStorage.getItem(KEY) !== null;
export const keepToken = (token) => sessionStorage.setItem(KEY, token.replace(/[^ -~]/g, "").trim());
export const forgetToken = () => sessionStorage.removeItem(KEY);

export async function call(path, parameters = {}, method = "GET", body = undefined) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, {
    method,
    headers: { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service does not answer. What you see may be out of date.");
  });
  if (response.status === 401) throw new SignedOut("That is not one of this service's tokens.");
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The service answered ${response.status}.`);
}
