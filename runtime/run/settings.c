#include "run/settings.h"

#include "base/memory.h"

#include <string.h>

enum {
    METHOD,
    STEPS,
    SECONDS,
    TOLERANCE,
    WINDOW,
    THRESHOLD,
    BATCH, /* the options from here on decide what a step does; those before it, only when to stop */
    MODE,
    REDUCTION,
    OPTIMIZER,
    RATE,
    ASCENT,
    VIOLATION,
    AUGMENTED
};

#define OPTION(field, kind, ...) {#field, PDEC_FLAG_##kind, offsetof(PdecSettings, field), .value = __VA_ARGS__}
#define REDUCTIONS "square|absolute|huber"

static const PdecFlag options[PDEC_SETTING_COUNT] = {
    OPTION(method, CHOICE, "tanabe|dual|penalty|fit|project", "replace the program's stages by one of this method"),
    OPTION(steps, COUNT, "N", "the most steps of a stage", 0, 1e12),
    OPTION(seconds, NUMBER, "S", "the time for training, all stages together", 0, 1e9),
    OPTION(tolerance, NUMBER, "T", "stop once each enforced term's relative figure is below this", 0, 1e9, true),
    OPTION(window, COUNT, "N", "stop once this many losses in a row are below the threshold (default 10)", 1, 1e9),
    OPTION(threshold, NUMBER, "L", "the loss that ends dual, penalty or fit", 0, 1e30),
    OPTION(batch, COUNT, "N", "points of each term in a step", 1, 1e7),
    OPTION(mode, CHOICE, "joint|pointwise|reduced", "of tanabe (default joint)"),
    OPTION(reduction, CHOICE, REDUCTIONS, "what makes a term one constraint, in the reduced mode (default square)"),
    OPTION(optimizer, CHOICE, "adam|sgd|lbfgs|gauss_newton", "(default adam; gauss_newton for project)"),
    OPTION(rate, NUMBER, "R", "the step size (default 0.001 for adam, 0.01 for sgd, else 1)", 0, 1e30),
    OPTION(ascent, NUMBER, "A", "the step size of dual's multipliers (default 1.25)", 0, 1e30, true),
    OPTION(violation, CHOICE, REDUCTIONS, "the mean that dual's multipliers act on (default square)"),
    OPTION(augmented, SWITCH, "", "give dual a multiplier for each point, and a growing penalty"),
};

static const PdecSettings defaults = {.ascent = 1.25, .window = 10};
static const double default_rates[] = {
    [PDEC_ADAM] = 1e-3, [PDEC_SGD] = 1e-2, [PDEC_LBFGS] = 1, [PDEC_GAUSS_NEWTON] = 1};

static bool has_option(const PdecSettings *settings, size_t option) {
    const bool is_tanabe = settings->method == PDEC_TANABE;
    switch (option) {
    case METHOD:
        return false;
    case WINDOW:
    case THRESHOLD:
        return !is_tanabe && settings->method != PDEC_PROJECT;
    case MODE:
        return is_tanabe;
    case REDUCTION:
        return is_tanabe && settings->mode == PDEC_REDUCED;
    case OPTIMIZER:
        return !is_tanabe || settings->mode != PDEC_JOINT;
    case ASCENT:
    case VIOLATION:
    case AUGMENTED:
        return settings->method == PDEC_DUAL;
    default:
        return true;
    }
}

PdecFlagGroup pdec_settings_flags(PdecOverrides *overrides) {
    return (PdecFlagGroup){"training, for each stage that has the option", options, PDEC_SETTING_COUNT,
                           &overrides->values, overrides->given};
}

const char *pdec_method_name(PdecMethodKind method) {
    static const char *const names[] = {"tanabe", "dual", "penalty", "fit", "project"};
    return names[method];
}

static size_t find_option(const char *name) {
    for (size_t o = 0; o < PDEC_SETTING_COUNT; o++)
        if (!strcmp(options[o].name, name))
            return o;
    return METHOD;
}

static const char *list_options(const PdecSettings *settings, PdecArena *arena) {
    const char *text = "";
    for (size_t o = 0; o < PDEC_SETTING_COUNT; o++)
        if (has_option(settings, o))
            text = pdec_arena_format(arena, "%s%s `%s`", text, *text ? "," : "it takes", options[o].name);
    return text;
}

/* What is wrong with options that are each in order, and which of them to point at. */
typedef struct {
    const char *text, *help;
    size_t option;
} Clash;

static Clash find_clash(const PdecProgram *program, const PdecOverrides *stage) {
    const PdecSettings *settings = &stage->values;
    const PdecOptimizerKind optimizer = settings->optimizer;
    if (stage->given[OPTIMIZER] && has_option(settings, OPTIMIZER) && optimizer != PDEC_ADAM) {
        if (settings->method == PDEC_TANABE && optimizer != PDEC_SGD)
            return (Clash){"`tanabe` cannot use this optimizer", "choose `adam` or `sgd`", OPTIMIZER};
        if (settings->method == PDEC_PROJECT && optimizer != PDEC_GAUSS_NEWTON)
            return (Clash){"`project` cannot use this optimizer", "choose `gauss_newton` or `adam`", OPTIMIZER};
        if (settings->method != PDEC_PROJECT && optimizer == PDEC_GAUSS_NEWTON)
            return (Clash){"only `project` takes `gauss_newton`", "choose `adam`, `lbfgs` or `sgd`", OPTIMIZER};
    }
    if (stage->given[WINDOW] && !stage->given[THRESHOLD])
        return (Clash){"`window` needs a `threshold`", "give the loss to stay below, such as 0.006", WINDOW};
    bool has_data = false;
    for (size_t t = 0; t < program->term_count; t++)
        has_data |= program->terms[t].kind == PDEC_DATA;
    if (settings->method == PDEC_FIT && !has_data)
        return (Clash){"`fit` trains on `data` alone, and there is none", "add a `data` term, or use `penalty`",
                       METHOD};
    return (Clash){};
}

typedef struct {
    const PdecProgram *program;
    PdecArena *arena;
    PdecDiagnostics *diagnostics;
} Reader;

static PdecMessage located(const Reader *reader, PdecSpan span, const char *help) {
    return (PdecMessage){.file = pdec_program_text(reader->program), .span = span, .help = help};
}

static void read_option(const Reader *reader, const PdecOption *option, PdecOverrides *stage) {
    const size_t index = find_option(option->name);
    const char *expected = nullptr;
    if (index == METHOD)
        return;
    if (stage->given[index])
        pdec_report(reader->diagnostics, located(reader, option->span, "remove one of the two"), "`%s` is given twice",
                    option->name);
    else if ((expected = pdec_flag_set(&options[index], option->value, &stage->values, reader->arena)))
        pdec_report(reader->diagnostics, located(reader, option->span, nullptr), "`%s` takes %s, not `%s`",
                    option->name, expected, option->value);
    stage->given[index] = true;
}

static void check_belongs(const Reader *reader, const PdecOption *option, const PdecSettings *settings) {
    const size_t index = find_option(option->name);
    if (has_option(settings, index))
        return;
    const char *help = list_options(settings, reader->arena);
    if (settings->method == PDEC_TANABE && (index == OPTIMIZER || index == REDUCTION))
        help = index == OPTIMIZER ? "it is for `mode = pointwise` and `mode = reduced`" : "it is for `mode = reduced`";
    pdec_report(reader->diagnostics, located(reader, option->span, help), "`%s` has no option `%s` here",
                pdec_method_name(settings->method), option->name);
}

static PdecOverrides read_stage(const Reader *reader, const PdecStage *statement) {
    PdecOverrides stage = {.values = defaults};
    const size_t errors = reader->diagnostics->error_count;
    const char *expected = pdec_flag_set(&options[METHOD], statement->method, &stage.values, reader->arena);
    if (expected) {
        pdec_report(reader->diagnostics,
                    located(reader, statement->span, pdec_arena_format(reader->arena, "choose %s", expected)),
                    "unknown method `%s`", statement->method);
        return stage;
    }
    for (size_t o = 0; o < statement->option_count; o++)
        read_option(reader, &statement->options[o], &stage);
    for (size_t o = 0; o < statement->option_count; o++)
        check_belongs(reader, &statement->options[o], &stage.values);
    const Clash clash = find_clash(reader->program, &stage);
    if (clash.text && reader->diagnostics->error_count == errors) {
        PdecSpan span = statement->span;
        for (size_t o = 0; o < statement->option_count; o++)
            if (find_option(statement->options[o].name) == clash.option)
                span = statement->options[o].span;
        pdec_report(reader->diagnostics, located(reader, span, clash.help), "%s", clash.text);
    }
    return stage;
}

/* nullptr after a mistake. */
static PdecOverrides *read_stages(const Reader *reader) {
    const size_t errors = reader->diagnostics->error_count;
    PdecOverrides *stages = PDEC_MAKE(reader->arena, PdecOverrides, reader->program->stage_count);
    for (size_t s = 0; s < reader->program->stage_count; s++)
        stages[s] = read_stage(reader, &reader->program->stages[s]);
    return reader->diagnostics->error_count == errors ? stages : nullptr;
}

static size_t field_size(const PdecFlag *flag) {
    if (flag->kind == PDEC_FLAG_SWITCH)
        return sizeof(bool);
    if (flag->kind == PDEC_FLAG_CHOICE)
        return sizeof(unsigned);
    return flag->kind == PDEC_FLAG_COUNT ? sizeof(size_t) : sizeof(double);
}

/* The table has `mode` before the options that depend on it. */
static void apply_flags(PdecOverrides *stage, const PdecOverrides *flags, bool *is_used) {
    for (size_t o = 0; o < PDEC_SETTING_COUNT; o++) {
        if (!flags->given[o] || o == SECONDS || !has_option(&stage->values, o))
            continue;
        memcpy((char *)&stage->values + options[o].offset, (const char *)&flags->values + options[o].offset,
               field_size(&options[o]));
        stage->given[o] = is_used[o] = true;
    }
}

static PdecScheduledStage fill_defaults(const PdecOverrides *stage) {
    PdecSettings settings = stage->values;
    if (!has_option(&settings, OPTIMIZER) || (settings.method == PDEC_PROJECT && !stage->given[OPTIMIZER]))
        settings.optimizer = PDEC_GAUSS_NEWTON;
    if (!stage->given[RATE])
        settings.rate = default_rates[settings.optimizer];
    if (!stage->given[THRESHOLD])
        settings.window = 0;
    return (PdecScheduledStage){settings, stage->given[STEPS] && settings.steps == 0};
}

PdecExit pdec_schedule_resolve(const PdecProgram *program, const PdecOverrides *overrides, PdecArena *arena,
                               PdecDiagnostics *diagnostics, PdecSchedule *schedule) {
    const PdecOverrides *stated = read_stages(&(Reader){program, arena, diagnostics});
    if (!stated)
        return PDEC_EXIT_ERROR;
    const bool is_stated = program->stage_count && !overrides->given[METHOD];
    schedule->count = is_stated ? program->stage_count : 1;
    schedule->stages = PDEC_MAKE(arena, PdecScheduledStage, schedule->count);
    schedule->seconds = overrides->values.seconds;
    bool is_used[PDEC_SETTING_COUNT] = {[METHOD] = true, [SECONDS] = true};
    for (size_t s = 0; s < schedule->count; s++) {
        PdecOverrides stage = is_stated ? stated[s] : (PdecOverrides){.values = defaults};
        if (overrides->given[METHOD])
            stage.values.method = overrides->values.method;
        apply_flags(&stage, overrides, is_used);
        const Clash clash = find_clash(program, &stage);
        if (clash.text)
            return pdec_usage_error(clash.help, "%s", clash.text);
        schedule->stages[s] = fill_defaults(&stage);
    }
    const PdecSettings *last = &schedule->stages[schedule->count - 1].settings;
    for (size_t o = 0; o < PDEC_SETTING_COUNT; o++)
        if (overrides->given[o] && !is_used[o])
            return pdec_usage_error(pdec_arena_format(arena, "the method is `%s`, and %s",
                                                      pdec_method_name(last->method), list_options(last, arena)),
                                    "no stage has the option --%s", options[o].name);
    return PDEC_PROCEED;
}

/* A limit of 0 is none, and becomes null. */
static json_t *describe_option(const PdecScheduledStage *stage, size_t option, PdecArena *arena) {
    const PdecFlag *flag = &options[option];
    const void *field = (const char *)&stage->settings + flag->offset;
    if (flag->kind == PDEC_FLAG_SWITCH)
        return json_boolean(*(const bool *)field);
    if (flag->kind == PDEC_FLAG_CHOICE)
        return json_string(pdec_flag_choice(flag, *(const unsigned *)field, arena));
    if (flag->kind == PDEC_FLAG_NUMBER)
        return *(const double *)field > 0 || option == ASCENT ? json_real(*(const double *)field) : json_null();
    const size_t count = *(const size_t *)field;
    return count || (option == STEPS && stage->is_idle) ? json_integer((json_int_t)count) : json_null();
}

json_t *pdec_schedule_describe(const PdecSchedule *schedule, bool limits) {
    PdecArena *arena = pdec_arena_create();
    json_t *stages = json_array();
    for (const PdecScheduledStage *stage = schedule->stages; stage < schedule->stages + schedule->count; stage++) {
        json_t *described = json_object();
        for (size_t o = 0; o < PDEC_SETTING_COUNT; o++)
            if (o == METHOD || (has_option(&stage->settings, o) && (limits || o >= BATCH)))
                json_object_set_new(described, options[o].name, describe_option(stage, o, arena));
        json_array_append_new(stages, described);
    }
    pdec_arena_destroy(arena);
    return stages;
}
