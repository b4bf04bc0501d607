// Keeps the page's state in its address, as in #FINDING?text=secret&level=MUST.
// It is all in the fragment, since a CI server may sign the rest of an artifact's URL.

function currentAddress() {
  const [target, query = ""] = location.hash.slice(1).split("?");
  return { target, query };
}

function addressFor(target) {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  return `#${target}${chosen.length ? `?${new URLSearchParams(chosen)}` : ""}`;
}

function setFilters(query) {
  const values = new URLSearchParams(query);
  for (const name of ["text", "level", "port"]) form.elements[name].value = values.get(name) ?? "";
  form.elements.trouble.checked = values.has("trouble");
  applyFilters();
}

function reveal(target) {
  const element = document.getElementById(target);
  if (!element) return;
  if (element.closest("[hidden]")) {
    setFilters("");
    history.replaceState(null, "", addressFor(target));
  }
  if (element.matches("details")) element.open = true;
  const focused = element.querySelector(":scope > summary, input") ?? element;
  if (focused.tabIndex < 0) focused.tabIndex = -1;
  focused.focus({ preventScroll: true });
  element.scrollIntoView();
}

function followAddress() {
  const { target, query } = currentAddress();
  setFilters(query);
  reveal(target);
}

// Typing a word is one step for Back, however many keys it takes.
let isTyping = false;

function recordFilters(isText) {
  const address = addressFor("filters");
  if (isText && isTyping) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  isTyping = isText;
}

form.addEventListener("input", (event) => {
  applyFilters();
  recordFilters(event.target.name === "text");
});
form.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("clear").addEventListener("click", () => {
  setFilters("");
  recordFilters(false);
});

// A link within the page keeps the filters, unless they hide what it leads to.
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  isTyping = false;
  const target = link.hash.slice(1);
  history.pushState(null, "", addressFor(target));
  reveal(target);
});

window.addEventListener("popstate", () => {
  isTyping = false;
  followAddress();
});
followAddress();
