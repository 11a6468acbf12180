// `npm start` runs the demo, and `npm start -- ARGS` runs any command.
if (process.argv.length === 2) process.argv.push("demo");
await import("../bin/crewline.js");
