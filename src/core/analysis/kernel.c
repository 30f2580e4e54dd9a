/* The kernel does not say what its time was for. So a timer's system time is divided by what its
 * bytes and its faults usually cost, and neither gets more than it could cost at the worst. */
#include "core/analysis/kernel.h"

#include "base/text.h"
#include "core/analysis/crowding.h"

#include <string.h>

#define PAGE_BYTES 4096.0
/* In seconds. The worst byte is one that has a call to itself, and the worst fault clears 2 MiB. */
#define USUAL_BYTE 2e-9
#define WORST_BYTE 2e-6
#define WORST_BYTE_BESIDE_SPINNING 2e-8
#define USUAL_FAULT 2.5e-6
#define WORST_FAULT 1e-4
#define WORST_FAULT_BESIDE_SPINNING 5e-6
#define WORST_FIRST_TOUCH 5e-5 /* of a page, on a virtual machine */
/* A sleep also takes no CPU. So waiting counts as I/O only up to these: seconds for a byte, and
 * times the I/O's system time. */
#define WORST_WAIT_PER_BYTE 1e-6
#define WORST_WAIT_PER_SYSTEM 20.0

/* Below these a run is healthy: every program writes its results and gets its memory. */
#define LEAST_SECONDS 0.2
#define IO_SHARE 0.25
#define SYSTEM_SHARE 0.2
/* A smaller sample of a timer's calls says nothing of the rest. */
#define LEAST_SAMPLE_SECONDS 0.04
#define LEAST_SAMPLE_CALLS 8.0

/* Each array has a figure for each timer, with its children's, for the mean thread. One more row
 * stands for the whole run, and so for what no timer is around. */
typedef struct kernel_case {
    tpi_inquiry *inquiry;
    const tpi_profile *profile;
    tpi_timer run;
    const bool *is_mpi;
    double *in_mpi, *system_in_mpi; /* the most that MPI calls, but for its I/O, can explain */
    double *inner_bytes;            /* of the children alone */
    double *io, *faulting, *calling;
    tpi_queues queues;
    bool may_spin; /* its threads or ranks may wait for each other in system calls */
} kernel_case;

static const tpi_timer *timer_in(const kernel_case *c, size_t row) {
    return row < c->profile->timer_count ? &c->profile->timers[row] : &c->run;
}

static double measured(const tpi_timer *timer, int metric) {
    return tpi_figure(timer->metrics[metric].avg);
}

/* As if the other calls were like the measured ones. */
static double scaled(const tpi_timer *timer, int metric) {
    double scale = tpi_quotient(tpi_figure(timer->inclusive.avg), measured(timer, TPI_MEASURED));
    return measured(timer, metric) * TPI_MAX(scale, 1);
}

/* From some seconds of the measured calls to those of all. Long calls and first calls are the more
 * often measured, so what those took beyond the others is not taken to repeat. For seconds on the
 * CPU, `queued` is the wait for each of them, which may be most of that excess. */
static double in_all_calls(const tpi_timer *timer, double seconds, double queued) {
    double covered = measured(timer, TPI_MEASURED), calls = (double)timer->measured_calls;
    double rest = tpi_figure(timer->inclusive.avg - covered);
    if (timer->measured_calls >= timer->calls || covered < LEAST_SAMPLE_SECONDS ||
        calls < LEAST_SAMPLE_CALLS * (double)timer->threads)
        return seconds;
    double usual = TPI_MIN(covered, rest * calls / ((double)timer->calls - calls));
    double excess = covered - usual, excess_cpu = measured(timer, TPI_CPU) - usual / (1 + queued);
    double once = TPI_MIN(excess, TPI_MAX(excess_cpu, excess / (1 + queued)));
    return seconds + rest * tpi_share(tpi_figure(seconds - once), usual) / 100;
}

static bool is_mpi_io(const kernel_case *c, size_t row) {
    return c->is_mpi[row] && strncmp(c->profile->timers[row].name, "MPI_File_", 9) == 0;
}

/* The part of those seconds in faults that any program must pay, to touch its memory once. Memory
 * that a timer gets and gives back again and again is not that. */
static double first_touch(const kernel_case *c, const tpi_timer *timer, double seconds) {
    double growth = measured(timer, TPI_GROWTH);
    double touched = TPI_MAX(measured(timer, TPI_FAULTS) * PAGE_BYTES, growth);
    double peak = tpi_most(&c->profile->meta.peak_resident_bytes);
    double once = timer->calls > 2 * timer->threads ? growth : touched;
    once = peak > 0 ? TPI_MIN(once, peak) : once;
    return TPI_MIN(seconds * tpi_share(once, touched) / 100, once / PAGE_BYTES * WORST_FIRST_TOUCH);
}

static double waiting_for_io(const kernel_case *c, size_t row, double in_mpi, double io) {
    const tpi_timer *timer = timer_in(c, row);
    double cpu = measured(timer, TPI_CPU);
    if (io < cpu / 2)
        return 0;
    double idle = measured(timer, TPI_MEASURED) - cpu * (1 + c->queues.per_cpu) - in_mpi;
    double most =
        TPI_MIN(measured(timer, TPI_IO_BYTES) * WORST_WAIT_PER_BYTE, io * WORST_WAIT_PER_SYSTEM);
    most = TPI_MIN(most, tpi_figure(timer->exclusive.avg - io));
    return TPI_MIN(tpi_figure(idle), most);
}

/* Its arrays hold the sums of its children so far. */
static void weigh_timer(const kernel_case *c, size_t row) {
    const tpi_timer *timer = timer_in(c, row);
    if (!timer->metrics[TPI_SYSTEM].measured || !timer->metrics[TPI_IO_BYTES].measured)
        return;
    double covered = tpi_share(measured(timer, TPI_MEASURED), timer->inclusive.avg) / 100;
    double system = tpi_figure(measured(timer, TPI_SYSTEM) - covered * c->system_in_mpi[row]);
    double bytes = measured(timer, TPI_IO_BYTES), faults = measured(timer, TPI_FAULTS);
    double for_bytes = bytes * USUAL_BYTE;
    double io = system * tpi_share(for_bytes, for_bytes + faults * USUAL_FAULT) / 100;
    io = TPI_MIN(io, bytes * (c->may_spin ? WORST_BYTE_BESIDE_SPINNING : WORST_BYTE));
    double worst_fault = c->may_spin ? WORST_FAULT_BESIDE_SPINNING : WORST_FAULT;
    double faulting = TPI_MIN(system - io, faults * worst_fault);
    double calling = c->may_spin ? 0 : system - io - faulting;
    double warming_up = first_touch(c, timer, faulting + calling);
    calling -= tpi_figure(warming_up - faulting);
    faulting = tpi_figure(faulting - warming_up);
    /* The rest of a timer whose children do its I/O may be anything. */
    if (c->inner_bytes[row] < scaled(timer, TPI_IO_BYTES) / 2) {
        io += waiting_for_io(c, row, covered * c->in_mpi[row], io);
        c->io[row] = TPI_MAX(c->io[row], in_all_calls(timer, io, 0));
    }
    c->faulting[row] = TPI_MAX(c->faulting[row], in_all_calls(timer, faulting, c->queues.per_cpu));
    c->calling[row] = TPI_MAX(c->calling[row], in_all_calls(timer, calling, c->queues.per_cpu));
}

static void weigh_mpi_call(const kernel_case *c, size_t row) {
    const tpi_timer *timer = &c->profile->timers[row];
    double seconds = c->in_mpi[row] = tpi_figure(timer->inclusive.avg);
    double unmeasured = tpi_figure(seconds - measured(timer, TPI_MEASURED));
    c->system_in_mpi[row] = measured(timer, TPI_SYSTEM) + unmeasured;
    /* In a collective call, all but the last to come also wait. */
    c->io[row] = is_mpi_io(c, row) ? tpi_figure(timer->inclusive.min) : 0;
}

static void weigh_timers(const kernel_case *c) {
    for (size_t i = c->profile->timer_count; i-- > 0;) {
        const tpi_timer *timer = &c->profile->timers[i];
        bool is_mpi = c->is_mpi[i] || strncmp(timer->name, "MPI_Init", 8) == 0;
        size_t parent = timer->parent == TPI_NONE ? c->profile->timer_count : timer->parent;
        (is_mpi ? weigh_mpi_call : weigh_timer)(c, i);
        double *const sums[] = {c->in_mpi, c->system_in_mpi, c->io, c->faulting, c->calling};
        for (size_t s = 0; s < TPI_COUNT(sums); s++)
            sums[s][parent] += TPI_MIN(sums[s][i], tpi_figure(timer->inclusive.avg));
        c->inner_bytes[parent] += TPI_MAX(c->inner_bytes[i], scaled(timer, TPI_IO_BYTES));
    }
    weigh_timer(c, c->profile->timer_count);
}

/* What the amounts cost the run, and where. */
typedef struct kernel_loss {
    double seconds;
    size_t cause;
} kernel_loss;

static kernel_loss loss_of(const kernel_case *c, const double *amounts) {
    kernel_loss loss = {amounts[c->profile->timer_count], TPI_NONE};
    loss.seconds = TPI_MIN(loss.seconds, tpi_figure(c->profile->meta.seconds.max));
    loss.cause = tpi_deepest_cause(c->inquiry, amounts, loss.seconds);
    return loss;
}

/* " (1.20 GiB a rank)", where enough of the timer was measured. */
static void put_evidence(const kernel_case *c, const kernel_loss *loss, int metric,
                         const char *unit, tpi_text *text) {
    const tpi_timer *timer = timer_in(c, loss->cause);
    if (measured(timer, metric) <= 0 || measured(timer, TPI_MEASURED) < LEAST_SAMPLE_SECONDS)
        return;
    tpi_cell amount =
        tpi_trimmed(tpi_cell_in(tpi_metrics[metric].unit, tpi_figure(scaled(timer, metric))));
    tpi_printf(text, " (%s%s%s", tpi_is_partly_measured(timer) ? "about " : "", amount.text, unit);
    tpi_put(text, timer->threads == 1             ? ")"
                  : timer->threads > timer->ranks ? " a thread)"
                                                  : " a rank)");
}

typedef struct kernel_words {
    const char *kind, *what;
    int evidence; /* a metric, or -1 */
    const char *unit, *cure;
} kernel_words;

static const kernel_words of_io = {
    TPI_IO, "reading and writing", TPI_IO_BYTES, "",
    "Write less or less often, in large blocks, or to a faster file system."};
static const kernel_words of_faults = {
    TPI_SYSTEM_TIME, "in the kernel on page faults", TPI_FAULTS, " faults",
    "Memory is given back and touched anew: keep the buffers, or raise MALLOC_MMAP_THRESHOLD_ and "
    "MALLOC_TRIM_THRESHOLD_."};
static const kernel_words of_calls = {TPI_SYSTEM_TIME, "in system calls", -1, "",
                                      "strace -c shows which they are."};

static void tell(const kernel_case *c, const double *amounts, double share,
                 const kernel_words *words) {
    const tpi_meta *meta = &c->profile->meta;
    kernel_loss loss = loss_of(c, amounts);
    if (loss.seconds < LEAST_SECONDS ||
        loss.seconds < share * (meta->seconds.max - c->queues.seconds))
        return;
    const tpi_timer *timer = loss.cause == TPI_NONE ? NULL : &c->profile->timers[loss.cause];
    int rank = timer && timer->ranks == 1 && meta->job_ranks > 1 ? timer->inclusive.max_rank : -1;
    char sentence[TPI_FINDING_BYTES];
    tpi_text text = tpi_text_in(sentence, sizeof sentence);
    tpi_printf(&text, "%s spent %s", TPI_TIME_WORDS(loss.seconds), words->what);
    if (timer && !meta->plain)
        tpi_printf(&text, ", most in %s", tpi_path_words(c->inquiry, loss.cause));
    if (rank >= 0)
        tpi_printf(&text, " on rank %d", rank);
    if (words->evidence >= 0)
        put_evidence(c, &loss, words->evidence, words->unit, &text);
    tpi_find(c->inquiry,
             (tpi_finding){NULL, words->kind, loss.cause, rank, .seconds = loss.seconds}, "%s. %s",
             sentence, words->cure);
}

static void tell_of_system_time(const kernel_case *c) {
    bool is_faults = loss_of(c, c->faulting).seconds >= loss_of(c, c->calling).seconds;
    for (size_t i = 0; i <= c->profile->timer_count; i++)
        c->faulting[i] += c->calling[i];
    tell(c, c->faulting, SYSTEM_SHARE, is_faults ? &of_faults : &of_calls);
}

void tpi_find_kernel_time(tpi_inquiry *inquiry) {
    kernel_case c = {inquiry, inquiry->profile, .is_mpi = tpi_mpi_rows(inquiry)};
    double **const arrays[] = {&c.in_mpi, &c.system_in_mpi, &c.inner_bytes,
                               &c.io,     &c.faulting,      &c.calling};
    for (size_t i = 0; i < TPI_COUNT(arrays); i++)
        *arrays[i] = TPI_NEW(&inquiry->scratch, double, c.profile->timer_count + 1);
    if (inquiry->scratch.failed)
        return;
    const tpi_meta *meta = &c.profile->meta;
    c.run = c.profile->main_thread;
    c.run.calls = c.run.measured_calls = c.run.threads = c.run.ranks = meta->ranks;
    c.run.inclusive = c.run.metrics[TPI_MEASURED] = meta->seconds;
    c.run.exclusive = meta->untimed_seconds;
    c.queues = tpi_queues_of(c.profile);
    c.may_spin = meta->job_ranks > 1 || meta->threads > 1 || c.queues.threads > 1;
    weigh_timers(&c);
    tell(&c, c.io, IO_SHARE, &of_io);
    tell_of_system_time(&c);
}
