/** What the empty chat suggests while the home tools are on. */
export const starters = [
  { label: "Why did it not fire?", prompt: "Why did my hallway automation not fire last night?" },
  { label: "Make an automation", prompt: "Turn the porch light on at sunset." },
  { label: "Chart my energy", prompt: "Chart last week's energy." },
  { label: "Check my home", prompt: "Check my home for unavailable devices, low batteries and broken automations." },
];
