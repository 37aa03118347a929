declare module "@xterm/xterm/css/xterm.css" {
  const text: string;
  export default text;
}
