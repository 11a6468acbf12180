// Preloaded into a server. Its monotonic clock stands still, and moves ten seconds on at SIGUSR2.
let now = 1;
performance.now = () => now;
process.on("SIGUSR2", () => {
  now += 10_000;
});
