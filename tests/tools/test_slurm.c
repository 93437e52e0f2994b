// A search through a real Slurm of one node, which data/with-slurm starts on loopback.
#include "harness/suite.h"
#include "tools/spaces.h"

#include <stdlib.h>

START_TEST(a_job_array_gives_the_local_results_though_a_task_fails) {
    write_space();
    // Takes the place of a node that fails: the first array's second task does nothing.
    scratch_file("bin/sbatch", "#!/bin/sh\nfor script; do :; done\n"
                               "[ -e failed ] || sed -i '2i [ $SLURM_ARRAY_TASK_ID != 1 ] || exit 1' "
                               "\"$script\"\necho \"$@\" >> failed\nPATH=${PATH#*:} exec sbatch \"$@\"\n");
    const char *tune = "warpsim tune space.json --strategy exhaustive -D \"NOTE='\\$(touch ran)'\"";
    expect_status(0, shell("%s --results local --json local.json", tune));
    Finished run =
        expect_status(0, shell("chmod +x bin/sbatch; PATH=$PWD/bin:$PATH $SOURCE/tests/tools/data/with-slurm "
                               "%s --slurm --partition p --time-limit 5 --tasks 2 --json cluster.json",
                               tune));
    assert_contains(run.err,
                    "for 10 configurations.\nWaiting for a job array of 2 tasks, for 5 configurations.");
    assert_contains(shell("cat failed").out, "--partition=p --time=5");
    ck_assert_str_eq(fates_in("cluster.json"), fates_in("local.json"));
    expect_status(0, shell("test ! -e ran && test ! -e space.results.jsonl.slurm"));
}

int main(void) {
    if (system("PATH=$PATH:/usr/sbin; (command -v slurmd && command -v munged) >/dev/null"))
        skip_tests("slurm-wlm and munge are not installed");
    if (system("getent ahostsv4 \"$(hostname)\" | grep -qv '^127\\.'") == 0)
        skip_tests("the host's name is not a loopback address, which Slurm's daemons would listen on");
    return RUN_TESTS(a_job_array_gives_the_local_results_though_a_task_fails);
}
