import type { Command } from "../ui/command.ts";

/** The commands that a draft of a slash and some letters may be the start of, an exact match first. */
export function suggestions(text: string, commands: Command[]): Command[] {
  const typed = /^\/(\w*)$/.exec(text)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  const fitting = commands.filter(({ name }) => name.startsWith(typed));
  return fitting.sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
}

/** Reads a draft as a whole command. Anything else that starts with a slash, such as a path, is a message. */
export function invocation(text: string, commands: Command[]): { command: Command; argument: string } | undefined {
  const [, typed = "", rest = ""] = /^\/(\w+)\s(.*)$/s.exec(text) ?? [];
  const command = commands.find(({ name }) => name === typed.toLowerCase());
  const argument = rest.trim();
  return command && (command.takesText || !argument) ? { command, argument } : undefined;
}
