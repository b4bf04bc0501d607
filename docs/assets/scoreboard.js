// Filters the scoreboard by profile, language and requirement, and keeps the choice in the address.

function setUpScoreboard(controls) {
  const sections = [...document.querySelectorAll(".scoreboard")];
  const rows = sections.flatMap(rowsOf);
  // An SDK may pass a requirement in one table and be sought in another.
  const passes = new Set(rows.flatMap((row) => row.passed.map((id) => `${row.sdk} ${id}`)));
  const selects = {
    profile: addSelect(controls, "Profile", rows.map((row) => row.profile)),
    language: addSelect(controls, "Language", rows.map((row) => row.language)),
    passes: addSelect(controls, "Passes", sections.flatMap(requirementsOf)),
  };
  const status = controls.appendChild(document.createElement("span"));
  status.role = "status";

  function followAddress() {
    const chosen = new URLSearchParams(location.search);
    for (const [name, select] of Object.entries(selects)) select.value = chosen.get(name) ?? "";
    const allows = (name, value) => !selects[name].value || selects[name].value === value;
    for (const row of rows) {
      const passed = !selects.passes.value || passes.has(`${row.sdk} ${selects.passes.value}`);
      const fits = allows("profile", row.profile) && allows("language", row.language);
      row.element.hidden = !(passed && fits);
    }
    for (const section of sections) {
      section.hidden = !section.querySelector("tbody tr:not([hidden])");
    }
    const shown = new Set(rows.filter((row) => !row.element.hidden).map((row) => row.sdk));
    status.textContent = shown.size ? `SDKs shown: ${shown.size}` : "No SDK matches.";
  }

  controls.addEventListener("change", () => {
    const chosen = Object.entries(selects).map(([name, select]) => [name, select.value]);
    history.pushState(null, "", `?${new URLSearchParams(chosen.filter(([, value]) => value))}`);
    followAddress();
  });
  window.addEventListener("popstate", followAddress);
  followAddress();
}

function requirementsOf(section) {
  return [...section.querySelectorAll("th a")].map((link) => link.textContent);
}

function rowsOf(section) {
  const requirements = requirementsOf(section);
  return [...section.querySelectorAll("tbody tr")].map((element) => {
    const marks = element.querySelectorAll("abbr");
    // Markdown has no row headers.
    element.cells[0].role = "rowheader";
    return {
      element,
      profile: section.dataset.profile,
      sdk: element.querySelector("a").textContent,
      language: element.cells[1].textContent,
      passed: requirements.filter((_, index) => marks[index].matches(".pass")),
    };
  });
}

function addSelect(parent, title, values) {
  const select = document.createElement("select");
  const options = [...new Set(values)].sort().map((value) => new Option(value));
  select.append(new Option("any", ""), ...options);
  parent.appendChild(document.createElement("label")).append(`${title} `, select);
  return select;
}

const scoreboardControls = document.getElementById("scoreboard-filters");
if (scoreboardControls) setUpScoreboard(scoreboardControls);
