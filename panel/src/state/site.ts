/** What differs in attach mode, where another app-server's sandbox and sign-in apply. The store sets it before anything is drawn. */
export const site = { attached: "" };
