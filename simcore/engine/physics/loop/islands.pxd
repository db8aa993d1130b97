cdef int needs_checking(Run *run) noexcept nogil
@cython.locals(weight=double)
cdef void finish_solving(Run *run, double dt, bint always) noexcept nogil
cdef void _solve_islands(Run *run, double dt) noexcept nogil
cdef void _gather_island(Run *run, int64_t root) noexcept nogil
cdef void _solve_island(Run *run, double dt) noexcept nogil
cdef double top_speed(Doubles body) noexcept nogil
cdef int64_t _root(Run *run, Doubles body) noexcept nogil
cdef int64_t _root_of_pair(Run *run, Doubles a, Doubles b) noexcept nogil
cdef void _join(Run *run, Doubles a, Doubles b) noexcept nogil
cdef double _tolerance(Doubles world, Arbiter arbiter, double load) noexcept nogil
cdef bint _contact_is_unsolved(Doubles world, Arbiter arbiter, Doubles heaviest, double dt) noexcept nogil
cdef bint _joint_is_unsolved(Doubles world, Constraint constraint, Doubles heaviest, double dt) noexcept nogil
cdef bint _would_sink(Doubles world, double error, double ratio, Doubles heaviest, double dt) noexcept nogil
cdef void _go_with_mover(Doubles body, Doubles other) noexcept nogil
cdef void _conserve_energy(Doubles world, Arbiter arbiter) noexcept nogil
