import { css } from "lit";

/** A dialog that lists chats, each as a link of two lines. */
export const chatList = css`
  dialog { width: 36rem; max-height: 80dvh; margin-top: 10dvh; }
  ul { margin: 0 -10px; padding: 0; list-style: none; }
  li a { display: block; padding: 8px 10px; border-radius: 10px; color: inherit; text-decoration: none; outline-offset: -2px; }
  li a:hover, li a:focus-visible { background: var(--tint); }
  .title { font-weight: 500; }
  .when { flex: none; color: var(--muted); font-size: 0.75rem; }
  .empty { padding: 20px 0; color: var(--muted); text-align: center; }
`;
