import "./shell/cb-app.ts";
