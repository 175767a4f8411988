#include "run/summary.h"

#include "base/clock.h"
#include "base/memory.h"
#include "run/json.h"
#include "run/settings.h"

#include <stdlib.h>

static void set_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, pdec_json_number(value));
}

static void set_count(json_t *object, const char *key, size_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *describe_point(const PdecProgram *program, const PdecTerm *term, const double *point) {
    json_t *described = json_object();
    for (size_t axis = 0; axis < program->coordinate_count; axis++)
        if (program->places[term->place].uses[axis])
            set_number(described, program->coordinates[axis].name, point[axis]);
    return described;
}

static void add_violation(json_t *entry, const PdecProgram *program, const PdecTerm *term,
                          const PdecTermVerdict *verdict) {
    set_number(entry, "rms", verdict->measure.rms);
    set_number(entry, "max", verdict->measure.max);
    set_number(entry, "relative", verdict->measure.relative);
    if (term->kind != PDEC_DATA)
        json_object_set_new(entry, "holds", json_boolean(verdict->holds));
    json_object_set_new(entry, "worst", describe_point(program, term, verdict->measure.worst));
}

static json_t *describe_term(const PdecProgram *program, const PdecTerm *term, const PdecTermVerdict *verdict) {
    static const char *const kinds[] = {"equation", "initial", "final", "boundary", "constraint", "data", "minimize"};
    json_t *entry = json_pack("{s:o}", "name", pdec_json_text(term->name));
    if (term->kind == PDEC_REFERENCE) {
        set_number(entry, "relative_l2", verdict->relative_l2);
        set_number(entry, "max_error", verdict->max_error);
        set_number(entry, "r2", verdict->r2);
    } else {
        json_object_set_new(entry, "kind", json_string(kinds[term->kind]));
        json_object_set_new(entry, "enforced", json_boolean(verdict->is_enforced));
        if (term->kind == PDEC_MINIMIZE)
            set_number(entry, "value", verdict->extent.measure * verdict->measure.mean);
        else
            add_violation(entry, program, term, verdict);
    }
    if (program->places[term->place].file != PDEC_NONE) {
        set_count(entry, "rows", verdict->extent.size);
        set_count(entry, "missing_rows", verdict->extent.missing_rows);
        set_count(entry, "outside_rows", verdict->extent.outside_rows);
    }
    return entry;
}

static json_t *describe_terms(const PdecProgram *program, const PdecVerdict *verdict, bool references) {
    json_t *terms = json_array();
    for (size_t t = 0; t < program->term_count; t++)
        if ((program->terms[t].kind == PDEC_REFERENCE) == references)
            json_array_append_new(terms, describe_term(program, &program->terms[t], &verdict->terms[t]));
    return terms;
}

/* Takes over a number for each component. */
static json_t *describe_by_unknown(const PdecProgram *program, double *values) {
    json_t *unknowns = json_object();
    for (const PdecUnknown *unknown = program->unknowns; unknown < program->unknowns + program->unknown_count;
         unknown++)
        json_object_set_new(unknowns, unknown->name,
                            pdec_json_numbers(values + unknown->first, unknown->size, unknown->is_vector));
    free(values);
    return unknowns;
}

static json_t *describe_unknowns(const PdecModel *model) {
    double *values = PDEC_NEW(double, model->program->unknown_total);
    for (size_t i = 0; i < model->program->unknown_total; i++)
        values[i] = pdec_model_unknown(model, i);
    return describe_by_unknown(model->program, values);
}

static json_t *describe_outputs(const PdecProgram *program, const PdecVerdict *verdict) {
    json_t *outputs = json_object();
    for (size_t o = 0; o < program->output_count; o++) {
        const size_t count = program->kernels[program->outputs[o].kernel].component_count;
        if (verdict->outputs[o])
            json_object_set_new(outputs, program->outputs[o].name,
                                pdec_json_numbers(verdict->outputs[o], count, count > 1));
    }
    return outputs;
}

static json_t *describe_errors(const PdecProgram *program, const PdecEstimate *estimate) {
    json_t *errors = json_object();
    for (size_t o = 0; o < program->output_count; o++)
        set_number(errors, program->outputs[o].name, estimate->outputs[o].error);
    return errors;
}

static json_t *describe_free_outputs(const PdecProgram *program, const PdecEstimate *estimate) {
    json_t *outputs = json_object();
    for (size_t o = 0; o < program->output_count; o++)
        if (estimate->outputs[o].freedom != PDEC_DETERMINED)
            json_object_set_new(outputs, program->outputs[o].name,
                                json_string(estimate->outputs[o].freedom == PDEC_FREE ? "free" : "up to a constant"));
    return outputs;
}

static json_t *describe_standard_errors(const PdecProgram *program, const PdecEstimate *estimate) {
    double *values = PDEC_NEW(double, program->unknown_total);
    for (size_t i = 0; i < program->unknown_total; i++)
        values[i] = estimate->unknowns[i].error;
    return describe_by_unknown(program, values);
}

/* The components of unknowns that are undetermined, or else those that are at a bound. */
static json_t *describe_flagged(const PdecProgram *program, const PdecEstimate *estimate, bool undetermined) {
    json_t *names = json_array();
    for (const PdecUnknown *unknown = program->unknowns; unknown < program->unknowns + program->unknown_count;
         unknown++)
        for (size_t i = 0; i < unknown->size; i++) {
            if (pdec_unknown_is_flagged(&estimate->unknowns[unknown->first + i], undetermined))
                json_array_append_new(names, unknown->is_vector ? json_sprintf("%s[%zu]", unknown->name, i + 1)
                                                                : json_string(unknown->name));
        }
    return names;
}

static json_t *describe_coarse(const PdecVerdict *verdict) {
    json_t *changes = json_object();
    for (size_t i = 0; i < verdict->coarse_count; i++)
        set_number(changes, verdict->coarse[i].name, verdict->coarse[i].change);
    return changes;
}

/* The widths of each network's hidden layers, a list for each branch. */
static json_t *describe_networks(const PdecModel *model) {
    json_t *networks = json_object(), *branches = nullptr, *widths = nullptr;
    for (const PdecLayer *layer = model->layers; layer < model->layers + model->layer_count; layer++) {
        if (layer == model->layers || layer[-1].network != layer->network)
            json_object_set_new(networks, model->program->networks[layer->network].name, branches = json_array());
        if (layer->is_first)
            json_array_append_new(branches, widths = json_array());
        if (layer->activation != PDEC_HEAD)
            json_array_append_new(widths, json_integer((json_int_t)layer->outputs));
    }
    return networks;
}

static json_t *describe_settings(const PdecRecord *record) {
    static const char *const keys[] = {"precision", "seed", "threads", "ranks", "init", "set", "constants"};
    json_t *settings = json_object();
    for (size_t k = 0; k < PDEC_LENGTH(keys); k++)
        json_object_set(settings, keys[k], json_object_get(record->manifest, keys[k]));
    json_object_set_new(settings, "seconds",
                        record->schedule->seconds > 0 ? json_real(record->schedule->seconds) : json_null());
    json_object_set_new(settings, "stages", pdec_schedule_describe(record->schedule, true));
    json_object_set_new(settings, "networks", describe_networks(record->session->training.model));
    set_count(settings, "weights", record->session->training.model->weight_count);
    return settings;
}

json_t *pdec_summary_create(const PdecRecord *record, const PdecVerdict *verdict) {
    const PdecSession *session = record->session;
    const PdecProgram *program = session->training.instance->program;
    json_t *summary =
        json_pack("{s:i, s:s, s:s, s:I, s:{s:f, s:f, s:f}}", "format", PDEC_FORMAT, "version", PDEC_VERSION, "status",
                  pdec_status_name(verdict->status), "steps", (json_int_t)session->steps, "seconds", "compile",
                  record->compile_seconds, "train", session->seconds, "total", pdec_clock() - record->started);
    json_object_set_new(summary, "terms", describe_terms(program, verdict, false));
    json_object_set_new(summary, "unknowns", describe_unknowns(session->training.model));
    json_object_set_new(summary, "outputs", describe_outputs(program, verdict));
    json_object_set_new(summary, "estimated_error", describe_errors(program, verdict->estimate));
    json_object_set_new(summary, "not_unique", describe_free_outputs(program, verdict->estimate));
    json_object_set_new(summary, "standard_errors", describe_standard_errors(program, verdict->estimate));
    json_object_set_new(summary, "undetermined", describe_flagged(program, verdict->estimate, true));
    json_object_set_new(summary, "at_bound", describe_flagged(program, verdict->estimate, false));
    json_object_set_new(summary, "references", describe_terms(program, verdict, true));
    json_object_set_new(summary, "coarse_integrals", describe_coarse(verdict));
    json_object_set(summary, "program", json_object_get(record->manifest, "program"));
    json_object_set_new(summary, "settings", describe_settings(record));
    json_object_set(summary, "tables", json_object_get(record->manifest, "tables"));
    return summary;
}
