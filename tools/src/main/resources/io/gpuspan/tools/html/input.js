// What both pages do with the pointer and the keyboard.

/** Shows a tooltip beside the pointer, or without a title hides it. */
function showTooltip(event, title, facts) {
  const tooltip = $('tooltip');
  tooltip.hidden = !title;
  if (!title) return;
  fill('tooltip', el('b', {}, title), el('div', {}, facts));
  tooltip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${clamp(event.clientY + 16, 0, innerHeight - tooltip.offsetHeight - 8)}px`;
}

/** `actionsAt` takes the element that has the focus, and returns what each key does there. */
function onKeys(actionsAt) {
  document.onkeydown = (event) => {
    const { target } = event;
    const key = event.key.toLowerCase();
    const action = actionsAt(target)[key];
    if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target === $('search') && key !== 'enter' && key !== 'escape') return;
    if (target.tagName === 'BUTTON' && key === 'enter') return;
    event.preventDefault();
    action(event);
  };
}
