namespace Lanemath.Native;

/// <summary>
/// Exports that neither allocate nor lock, each with an estimate of its work in front.
/// </summary>
/// <remarks>
/// A short call skips the GC transition, which would cost as much as the call. A long one may not,
/// since a collection would stall every thread until it ends. The long route is never inlined: a
/// method that contains an ordinary P/Invoke sets up a frame for it on every entry.
/// </remarks>
internal static partial class Routed
{
    /// <summary>The multiply-adds of about a microsecond at the lowest level.</summary>
    private const long ShortWork = 4096;

    /// <summary>The work of elements that each take an indexed access or an exponential.</summary>
    public static long Costly(long elements) => 8 * elements;
}
