// Preloaded into a server: its wall clock is off by the milliseconds in the file that CLOCK_OFFSET names.
const { readFileSync } = require("node:fs");

const trueNow = Date.now;
const now = () => trueNow() + Number(readFileSync(process.env.CLOCK_OFFSET, "utf8"));
Date.now = now;
globalThis.Date = new Proxy(Date, { construct: (Real, args) => new Real(...(args.length > 0 ? args : [now()])) });
