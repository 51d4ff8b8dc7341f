/** Resolves after the browser has had a chance to draw and to handle input. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve))
}
