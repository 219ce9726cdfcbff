namespace Lanemath;

/// <summary>What the native library chose on this machine.</summary>
public static unsafe class LanemathRuntime
{
    /// <summary>The native library's release, such as "1.0.0".</summary>
    public static string Version => Library.Decode(lanemath_version());

    /// <summary>The level in use: "baseline", "sse4", "avx2", "avx512" or "neon".</summary>
    /// <remarks>The variable LANEMATH_ISA can lower it, in the environment that the process starts with.</remarks>
    public static string Isa => Library.Decode(lanemath_isa());

    /// <summary>The level's extensions that int8 and bf16 products use here, such as "avx512vnni".</summary>
    public static string[] IsaExtensions =>
        Library.Decode(lanemath_isa_extensions()).Split(' ', System.StringSplitOptions.RemoveEmptyEntries);

    /// <summary>Describes the OpenBLAS that large tensor products use, loading it if need be. Null if there is none.</summary>
    public static string? OpenBlas => Library.Decode(lanemath_openblas());

    /// <summary>How many threads a large call may use, for the whole process. Setting 0 restores the default.</summary>
    public static int ThreadCount
    {
        get => lanemath_get_num_threads();
        set => Library.ThrowIfFailed(lanemath_set_num_threads(value));
    }
}
