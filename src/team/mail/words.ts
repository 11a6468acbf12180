export const mailWords = {
  noticesFolded: (from: string, until: string, kinds: readonly string[]): string =>
    [`Notices from ${from} to ${until} that need nothing from you now. view_task has the details.`, ...kinds].join(
      "\n",
    ),
};
