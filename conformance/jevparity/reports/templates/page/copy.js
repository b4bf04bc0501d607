// Copies a finding's rerun command.

for (const rerun of all(".rerun")) {
  const command = rerun.querySelector("pre");
  const status = rerun.querySelector("[role=status]");
  rerun.querySelector("button").addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent);
      status.textContent = "Copied.";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(command);
      status.textContent = "Selected: copy it with the keyboard.";
    }
  });
}
