// Opens a link to the reports. Its token follows the #, which a browser sends to no server.

const KEY = "pathloom-link";
const message = document.getElementById("message");

async function call(path, method = "GET") {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` };
  const response = await fetch(`../${path}`, { method, headers }).catch(() => {
    throw new Error("The service does not answer. Try again later.");
  });
  if (response.status === 401) throw new Error("This link has expired, was revoked or is incomplete. Ask for a new one.");
  if (!response.ok) throw new Error(`The service answered ${response.status}. Try again later.`);
  return response;
}

// The answer to a post sets the cookie with which the page and its tables can be read.
const signIn = (report) => call(report.path, "POST");

function listed(report) {
  const link = document.createElement("a");
  link.href = `../${report.path}`;
  link.textContent = `${report.course_name ?? `All of ${report.dataset}`} (${report.job})`;
  const item = document.createElement("li");
  item.append(link);
  return item;
}

async function openLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) sessionStorage.setItem(KEY, token.replace(/[^!-~]/g, ""));
  history.replaceState(null, "", location.pathname);
  if (sessionStorage.getItem(KEY) === null) throw new Error("Open the link that you were given.");
  const reports = await (await call("api/reports")).json();
  // A whole dataset's page links to those of its courses.
  const wholes = reports.filter((report) => report.course === null);
  const first = wholes.length ? wholes : reports;
  if (!first.length) throw new Error("There is no report for this link yet.");
  await Promise.all(first.map(signIn));
  if (first.length === 1) return location.replace(`../${first[0].path}`);
  message.textContent = "Choose a report.";
  document.getElementById("reports").replaceChildren(...first.map(listed));
}

const start = () => openLink().catch((error) => (message.textContent = error.message));
addEventListener("hashchange", start);
start();
