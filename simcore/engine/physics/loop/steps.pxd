cdef int choose_steps(Run *run) noexcept nogil
cdef void set_steps(Run *run, int steps) noexcept nogil
cdef bint _would_kick(Run *run, double scale) noexcept nogil
@cython.locals(speed=double)
cdef double _closing_steps(Run *run, Doubles mover, Doubles mover_record, double rate) noexcept nogil
cdef int _tallest_stack(Run *run) noexcept nogil
