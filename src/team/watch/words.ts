export const watchWords = {};
