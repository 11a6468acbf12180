export const runWords = {};
