// `warpsim run`.
#include "tools/warpsim/run/run.h"
#include "tools/warpsim/cli/command.h"
#include "tools/warpsim/page/page.h"
#include "tools/warpsim/text/text_report.h"
#include "traces/report_json.h"
#include "traces/sarif.h"

// Each form is written even if another cannot be.
static bool write_reports(Run *run, Error *error) {
    const Option *json = options_find(&run->options, OPTION_JSON),
                 *sarif = options_find(&run->options, OPTION_SARIF),
                 *html = options_find(&run->options, OPTION_HTML);
    Text text = {0};
    bool is_saved = run_finish_attachments(run, error);
    if (json) {
        report_to_json(&run->report, &text);
        is_saved &= save_and_release(json, &text, error);
    }
    if (sarif) {
        report_to_sarif(&run->report, WARPSIM_VERSION, &text);
        is_saved &= save_and_release(sarif, &text, error);
    }
    if (html) {
        reports_to_page(&run->report, 1, &text);
        is_saved &= save_and_release(html, &text, error);
    }
    if (run->runner->owns_standard_output) text_printf(&text, "\n");
    report_to_text(&run->report, options_switch(&run->options, OPTION_FULL), &text);
    return print_and_release(run_text_stream(run), &text, error) && is_saved;
}

bool command_run(const Invocation *invocation, int *status, Error *error) {
    const char *target = invocation->operands.items[0];
    Run run;
    bool ok = run_prepare(&run, target, invocation, error) &&
              add_further_sources(&run.options, &invocation->operands, error) &&
              check_outputs(&run.options, (const char *[]){target, run.source, NULL}, error) &&
              run_perform(&run, error) && write_reports(&run, error);
    *status = run_has_failed(&run) ? EXIT_KERNEL_FAILED : run.program_status;
    run_release(&run);
    return ok;
}
