#include "results/page.h"

#include "base/memory.h"

#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src "
    "'unsafe-inline'\">\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; max-width: 1320px; margin: 2em auto;\n"
    "       padding: 0 1.5em; background: white }\n"
    "h1 { font-size: 1.7em; margin: 0 0 .4em; overflow-wrap: anywhere }\n"
    "h2 { font-size: 1.2em; margin: 1.6em 0 .6em; border-bottom: 1px solid #d8dee4 }\n"
    ".verdict { padding: .6em 1em; border-left: 5px solid #bf8700; background: #fff8e1 }\n"
    ".converged { border-color: #1a7f37; background: #e9f7ec }\n"
    ".unsatisfied, .diverged { border-color: #cf222e; background: #ffefee }\n"
    ".tables { display: flex; flex-wrap: wrap; gap: 1em 4em; align-items: flex-start; overflow-x: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2em 1.4em .2em 0; text-align: left; border-bottom: 1px solid #eaeef2; max-width: 40em }\n"
    "th { color: #57606a; font-weight: 600 }\n.fails { color: #cf222e }\n"
    "pre { background: #f6f8fa; padding: 1em; overflow: auto; max-height: 40em; font-size: 13px }\n"
    ".sections { display: flex; flex-wrap: wrap; column-gap: 15px }\nsection { max-width: 100% }\n"
    ".figures { display: flex; flex-wrap: wrap; gap: 15px; align-items: flex-start }\n"
    "img { width: 430px; max-width: 100% }\n.long { width: 652px }\n"
    "footer { color: #57606a; margin-top: 2em }\n</style>\n";

static void write_text(FILE *stream, const char *text) {
    for (; text && *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
}

static void write_element(FILE *stream, const char *tag, const char *text) {
    fprintf(stream, "<%s>", tag);
    write_text(stream, text);
    fprintf(stream, "</%s>", tag);
}

static void write_base64(FILE *stream, const unsigned char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t first = 0; first < size; first += 3) {
        unsigned bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (first + i < size ? bytes[first + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc_unlocked(first + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', stream);
    }
}

static void write_value(FILE *stream, json_t *value, const char *format) {
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ", " : "", stream);
            write_value(stream, json_array_get(value, i), format);
        }
    } else if (json_is_object(value)) {
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            fputs(at == json_object_iter(value) ? "" : ", ", stream);
            write_text(stream, json_object_iter_key(at));
            fputs("&nbsp;=&nbsp;", stream);
            write_value(stream, json_object_iter_value(at), format);
        }
    } else if (json_is_number(value)) {
        fprintf(stream, format, json_number_value(value));
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "yes" : "<b class=\"fails\">no</b>", stream);
    } else {
        write_text(stream, json_is_string(value) ? json_string_value(value) : "\u2013");
    }
}

typedef struct {
    const char *key, *heading;
    const char *format; /* of a number */
} Column;

static bool any_has(const json_t *records, const char *key) {
    for (size_t r = 0; r < json_array_size(records); r++)
        if (json_object_get(json_array_get(records, r), key))
            return true;
    return false;
}

/* A table of an array of objects, without its empty columns. The columns end with one that has no key. */
static void write_records(FILE *stream, const json_t *records, const Column *columns) {
    if (json_array_size(records) == 0)
        return;
    fputs("<table><tr>", stream);
    for (const Column *column = columns; column->key; column++)
        if (any_has(records, column->key))
            write_element(stream, "th", column->heading);
    for (size_t r = 0; r < json_array_size(records); r++) {
        fputs("\n<tr>", stream);
        for (const Column *column = columns; column->key; column++) {
            if (!any_has(records, column->key))
                continue;
            fputs("<td>", stream);
            write_value(stream, json_object_get(json_array_get(records, r), column->key), column->format);
        }
    }
    fputs("</table>\n", stream);
}

static void write_members(FILE *stream, json_t *object, const char *heading, const char *format) {
    if (json_object_size(object) == 0)
        return;
    fprintf(stream, "<table><tr><th colspan=\"2\">%s", heading);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        fputs("\n<tr>", stream);
        write_element(stream, "td", json_object_iter_key(at));
        fputs("<td>", stream);
        write_value(stream, json_object_iter_value(at), format);
    }
    fputs("</table>\n", stream);
}

static void write_names(FILE *stream, json_t *names, const char *heading) {
    if (json_array_size(names) == 0)
        return;
    fprintf(stream, "<table><tr><th>%s\n<tr><td>", heading);
    write_value(stream, names, "%g");
    fputs("</table>\n", stream);
}

static void write_verdict(FILE *stream, const json_t *summary) {
    static const char *const meanings[][2] = {
        {"converged", "training ended by itself, and every enforced term holds"},
        {"stopped", "a limit on steps or time ended training"},
        {"unsatisfied", "training ended, and some term does not hold. Do not rely on this solution"},
        {"diverged", "values stopped being finite, and these are the last good weights. Do not rely on them"},
        {"interrupted", "a signal ended training; <code>--resume</code> takes it up again"}};
    const char *status = json_string_value(json_object_get(summary, "status"));
    for (size_t m = 0; m < PDEC_LENGTH(meanings); m++)
        if (status && !strcmp(status, meanings[m][0]))
            fprintf(stream, "<p class=\"verdict %s\"><b>%s</b> after %.0f steps and %.1f s: %s.</p>\n", status, status,
                    json_number_value(json_object_get(summary, "steps")),
                    json_number_value(json_object_get(json_object_get(summary, "seconds"), "train")), meanings[m][1]);
    const json_t *terms = json_object_get(summary, "terms");
    size_t failing = 0;
    for (size_t t = 0; t < json_array_size(terms); t++) {
        const json_t *term = json_array_get(terms, t);
        if (!json_is_true(json_object_get(term, "enforced")) || !json_is_false(json_object_get(term, "holds")))
            continue;
        fputs(failing++ ? ", " : "<p class=\"verdict unsatisfied\">These terms do not hold: ", stream);
        write_element(stream, "b", json_string_value(json_object_get(term, "name")));
    }
    fputs(failing ? ".</p>\n" : "", stream);
}

static void write_tables(FILE *stream, const json_t *summary) {
    static const Column terms[] = {
        {"name", "Term", "%g"},        {"kind", "Kind", "%g"},           {"rms", "rms", "%.1e"},
        {"max", "Largest", "%.1e"},    {"relative", "Relative", "%.1e"}, {"holds", "Holds", "%g"},
        {"worst", "Worst at", "%.5g"}, {"value", "Value", "%.7g"},       {}};
    static const Column references[] = {{"name", "Reference", "%g"},
                                        {"relative_l2", "Relative L2", "%.1e"},
                                        {"max_error", "Largest error", "%.1e"},
                                        {"r2", "R\u00b2", "%.8f"},
                                        {}};
    fputs("<div class=\"tables\">\n", stream);
    write_records(stream, json_object_get(summary, "terms"), terms);
    write_records(stream, json_object_get(summary, "references"), references);
    write_members(stream, json_object_get(summary, "estimated_error"), "Estimated error", "%.0e");
    write_members(stream, json_object_get(summary, "not_unique"), "Not unique", "%g");
    write_members(stream, json_object_get(summary, "unknowns"), "Unknowns", "%.7g");
    write_members(stream, json_object_get(summary, "standard_errors"), "Standard errors", "%.1e");
    write_names(stream, json_object_get(summary, "undetermined"), "Not determined");
    write_names(stream, json_object_get(summary, "at_bound"), "On a bound");
    write_members(stream, json_object_get(summary, "outputs"), "Outputs", "%.7g");
    write_members(stream, json_object_get(summary, "coarse_integrals"), "Change with twice as many nodes", "%.1e");
    fputs("</div>\n", stream);
}

/* Returns where the next picture starts. */
static const char *write_picture(FILE *stream, const Figure *figure, const char *picture) {
    static const char CLOSE[] = "</svg>";
    const char *start = strchr(picture, '<'), *close = strstr(picture, CLOSE);
    if (!start || !close)
        return picture;
    fputs(figure_is_long(figure) ? "<img class=\"long\" alt=\"" : "<img alt=\"", stream);
    write_text(stream, figure->title);
    fputs("\" src=\"data:image/svg+xml;base64,", stream);
    write_base64(stream, (const unsigned char *)start, (size_t)(close - start) + strlen(CLOSE));
    fputs("\">\n", stream);
    return close + strlen(CLOSE);
}

static void write_sections(FILE *stream, const Page *page) {
    const char *picture = page->pictures;
    fputs("<div class=\"sections\">\n", stream);
    for (size_t s = 0, f = 0; s < page->section_count; s++) {
        if (f == page->sections[s].end)
            continue;
        fprintf(stream, "<section><h2>%s</h2>\n<div class=\"figures\">\n", page->sections[s].title);
        for (; f < page->sections[s].end; f++)
            picture = write_picture(stream, &page->album->figures[f], picture);
        fputs("</div></section>\n", stream);
    }
    fputs("</div>\n", stream);
}

void page_write(FILE *stream, const void *context) {
    const Page *page = context;
    fputs(HEAD, stream);
    write_element(stream, "title", page->name);
    write_element(stream, "h1", page->name);
    write_verdict(stream, page->summary);
    write_tables(stream, page->summary);
    if (page->pictures)
        write_sections(stream, page);
    if (page->failure) {
        fputs("<p class=\"verdict\">There are no pictures: ", stream);
        write_text(stream, page->failure);
        fputs(". With gnuplot, <code>pdec plot</code> on this folder adds them.</p>\n", stream);
    }
    fputs("<h2>Problem</h2>\n", stream);
    write_element(stream, "pre", page->text);
    fputs("\n<footer>Made by pdec " PDEC_VERSION ". Terms are measured on points that training never saw.</footer>\n"
          "</html>\n",
          stream);
}
