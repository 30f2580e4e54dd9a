#include "core/amrex/step_timers.h"

#include <stddef.h>

const char *const tpi_amrex_step_timers[] = {"Amr::coarseTimeStep()",
                                             "WarpX::Evolve::step",
                                             "ImpactX::evolve::slice_step",
                                             "ImpactX::track_reference::slice_step",
                                             "Hipace::SolveOneSlice()",
                                             "ERF::post_timestep()",
                                             "REMORA::post_timestep()",
                                             "incflo::Advance",
                                             "amr-wind::incflo::post_advance_work",
                                             "PeleLMeX::Advance()",
                                             "Maestro::AdvanceTimeStep()",
                                             "Maestro::AdvanceTimeStepAverage()",
                                             "Maestro::AdvanceTimeStepSDC()",
                                             "mfix::EvolveFluid",
                                             "AMRSimulation::computeTimestep()",
                                             "AgentContainer::updateStatus",
                                             NULL};
