// Signing in: with a token that is typed or that a link brings, or with the one-time key of `pathloom app`.

import { call, hasToken, isRefusal, keepToken } from "../api.js";
import { byId, fill, html, prose } from "../dom.js";
import { address, record } from "./address.js";
import { complain } from "./problem.js";

/** Whether the address brings a credential. */
export const isInvited = () => Boolean(address().key || address().token);

/** Take the credential that the address brings, and remove it from the address and the history. */
export async function acceptInvitation() {
  const { key, token } = address();
  record({ key: undefined, token: undefined });
  if (token) keepToken(token);
  if (!key) return;
  try {
    keepToken((await call("app/session", {}, "POST", { key })).token, localStorage);
  } catch (error) {
    // A browser that is signed in already may open its used address again.
    if (!(hasToken() && isRefusal(error, 401))) throw error;
  }
}

/**
 * Show the way in: a form for a token, or for `pathloom app` how to get a new address.
 * @param {() => unknown} signIn
 */
export async function askToSignIn(signIn) {
  const app = await call("app/session").catch(() => null);
  const content = app
    ? [html("h2", {}, "Open Pathloom again"), html("p", {}, prose(app.help))]
    : [html("h2", {}, "Sign in"), tokenForm(signIn)];
  fill(byId("sign-in"), html("div", { class: "card" }, content));
  document.getElementById("token")?.focus();
}

/** @param {() => unknown} signIn */
function tokenForm(signIn) {
  const input = html("input", { id: "token", type: "password", autocomplete: "off", required: true });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(input.value);
    complain("");
    signIn();
  };
  const help =
    "Paste the token that you were given. It stays in this tab. Whoever runs `pathloom serve` has the " +
    "tokens: one to read, and one to run analyses too.";
  return html(
    "form",
    { onsubmit },
    html("p", {}, prose(help)),
    html("div", { class: "field" }, html("label", { for: "token" }, "Token"), input),
    html("button", {}, "Open the explorer"),
  );
}
