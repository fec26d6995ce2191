"""Which cells of a tilted table a fit may change: those of the buckets whose real cards go by the tilt."""
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t

from badugi_abstractions.tree cimport Decision, address, each_decision
from badugi_solver.simd.vectors cimport LANES, load, splat, store
from badugi_solver.strategy.policy cimport Rows, TableView, is_bucket_tilted, rows_at, view_table
from badugi_solver.training.cells cimport Cells, put_regrets, regret_weight, view_cells

cdef struct Job:
    TableView table
    int seat
    Cells cells
    uint8_t* shares
    const uint8_t* fitted


cdef inline bint is_free(const Rows* rows, int column) noexcept nogil:
    return is_bucket_tilted(rows, column % rows.stride)


cdef inline bint has_any(const uint8_t* cells, int n, int step) noexcept nogil:
    cdef int i
    for i in range(n):
        if cells[i * step]:
            return True
    return False


cdef void bind_row(const Job* job, const Rows* rows, int64_t offset) noexcept nogil:
    """A kept bucket loses its masks: one that play never reaches may have its neighbour's actions, allowed or not."""
    cdef int first, lane
    cdef float[LANES] regrets
    for first from 0 <= first < rows.width by LANES:
        store(regrets, regret_weight(job.cells, offset + first))
        for lane in range(LANES):
            if not is_free(rows, first + lane):
                job.shares[offset + first + lane] = job.table.cells[offset + first + lane]
            elif regrets[lane] == 0:
                regrets[lane] = -INFINITY
        put_regrets(job.cells, offset + first, load(regrets))


cdef bint bind_decision(Decision decision, void* context) noexcept nogil:
    cdef const Job* job = <Job*> context
    cdef Rows rows = rows_at(&job.table, decision)
    cdef int a, first
    if decision.seat != job.seat or rows.cells == NULL:
        return True
    for a in range(rows.n):
        if has_any(rows.cells + a * rows.width, rows.width, 1):
            bind_row(job, &rows, decision.offset + a * rows.width)
        else:
            for first from 0 <= first < rows.width by LANES:
                put_regrets(job.cells, decision.offset + a * rows.width + first, splat(-INFINITY))
    return True


cdef bint adopt_decision(Decision decision, void* context) noexcept nogil:
    cdef const Job* job = <Job*> context
    cdef Rows rows = rows_at(&job.table, decision)
    cdef const uint8_t* fitted = job.fitted + decision.offset
    cdef uint8_t* cells = <uint8_t*> rows.cells
    cdef int a, column
    if decision.seat != job.seat or rows.tilt_places == NULL or not has_any(fitted, rows.n, rows.width):
        return True
    for column in range(rows.width):
        for a in range(rows.n if is_free(&rows, column) else 0):
            cells[a * rows.width + column] = fitted[a * rows.width + column]
    return True


def bind(owner, table, int seat, uint8_t[::1] shares):
    """Write to the zeroed `shares` (cells) what `seat` must keep of `table`, whose tree is that of a fresh `Regrets`.

    Actions that no bucket takes are masked there, since the table holds nothing for what follows them.
    """
    cdef Job job = Job(view_table(table), seat, view_cells(owner), &shares[0], NULL)
    with nogil:
        each_decision(&job.table.tree, bind_decision, &job)


def adopt(table, int seat, fitted):
    """Overwrite the free cells of `seat` in `table`, but for decisions that the `fitted` cells never reach."""
    cdef Job job
    job.table, job.seat, job.fitted = view_table(table), seat, <uint8_t*> address(fitted, 1)
    with nogil:
        each_decision(&job.table.tree, adopt_decision, &job)
