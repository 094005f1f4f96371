// The server speaks UTC. With a script, the member reads and types their own time.
for (const input of document.querySelectorAll("[name=scheduled_at]")) {
  const due = new Date(`${input.value}Z`);
  if (!isNaN(due)) input.valueAsNumber = due - due.getTimezoneOffset() * 60_000;
  input.form.addEventListener("formdata", ({ formData }) => {
    if (input.value) formData.set(input.name, new Date(input.value).toISOString());
  });
  input.previousElementSibling.textContent = "New time";
}
