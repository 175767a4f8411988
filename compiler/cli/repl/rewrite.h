/* Changes to a program's text. Each gives a new text, in which all else stands as it was written, comments included. */
#ifndef PDEC_CLI_REPL_REWRITE_H
#define PDEC_CLI_REPL_REWRITE_H

#include "cli/repl/outline.h"
#include "run/flags.h"

/* Puts each typed part in the place of those that it supersedes, and lists these in `replaced`. The rest are added. */
const char *rewrite_merge(Outline outline, const Outline *typed, PdecWords *replaced);

/* Adds the typed statements at the end. */
const char *rewrite_append(const Outline *outline, const Outline *typed);

/* Removes a part, or with `is_whole` all of its statement. `statements`, which may be nullptr, then stand there. */
const char *rewrite_replace(const Outline *outline, const Part *part, bool is_whole, const char *statements);

/* Moves declarations up until they precede their uses. Where they form a circle, the text stays as it is. */
const char *rewrite_order(Outline outline);

/* The text with spaces in place of its terms and stages. */
const char *rewrite_declarations(const Outline *outline);

/* The text with the paths of its files made absolute, where they were relative to the file `neighbour`. */
const char *rewrite_paths(const Outline *outline, const char *neighbour);

#endif
