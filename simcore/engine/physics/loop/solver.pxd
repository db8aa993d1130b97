ctypedef (double, double, double) Velocity

cdef bint solve(Island *island, Doubles world, double dt) noexcept nogil
@cython.locals(cut_short=bint)
cdef bint _converge(Island *island, int channel, Doubles world, double dt) noexcept nogil
cdef void _list_unknowns(Island *island, int channel) noexcept nogil
cdef void _add_unknown(Island *island, Doubles place) noexcept nogil
cdef void _add_momentum(Island *island, double momentum) noexcept nogil
cdef void _list_rows(Island *island, int channel) noexcept nogil
cdef void _add_row(Island *island, Row row) noexcept nogil
cdef void _sort_into_waves(Island *island) noexcept nogil
cdef int64_t _last_wave(Doubles body) noexcept nogil
cdef double _pass(Island *island, int channel, double dt) noexcept nogil
cdef double solve_constraint(Constraint constraint, double dt, bint keep) noexcept nogil
cdef Velocity _velocity(Doubles body) noexcept nogil
cdef double _add_change(double energy, Doubles body, Velocity old) noexcept nogil
@cython.locals(error=double)
cdef double contact_error(Arbiter arbiter, int channel) noexcept nogil
cdef Row normal_row(Arbiter arbiter, Doubles contact) noexcept nogil
cdef double _solve_normal(Row row, int channel) noexcept nogil
cdef double _solve_friction(Row row) noexcept nogil
cdef double _apply_change(Row row, double change, int channel, double mass) noexcept nogil
cdef double _normal_change(Row row, int channel) noexcept nogil
cdef double _relative_speed(Row row, int channel) noexcept nogil
cdef void apply_impulse(Row row, double impulse, int channel) noexcept nogil
cdef (int, int, int, int) _slots(int channel) noexcept nogil
