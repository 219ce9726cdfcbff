namespace Lanemath.Tests;

/// <summary>Assertions and inputs.</summary>
internal static class Check
{
    public const string ModelPath = "fashion_sru.safetensors";

    /// <summary>Every tail of a vector, and both sides of the limits on a short call.</summary>
    public static readonly int[] Lengths = [.. Enumerable.Range(0, 35), 512, 513, 4096, 4097];

    /// <summary>Repeatable values from -1 to 1.</summary>
    public static float[] Values(int length, int seed) =>
        Enumerable.Range(0, length).Select(i => MathF.Sin((i + 1) * (seed + 0.7f))).ToArray();

    public static double Total(int count, Func<int, double> term) => Enumerable.Range(0, count).Sum(term);

    public static void Equal<T>(T expected, T actual) =>
        That(EqualityComparer<T>.Default.Equals(expected, actual), $"{actual}; expected {expected}");

    public static void Same<T>(T[] expected, T[] actual) => Equal(string.Join(' ', expected), string.Join(' ', actual));

    public static void Near(double expected, double actual, double tolerance = 1e-4) =>
        That(Math.Abs(actual - expected) <= tolerance * (1 + Math.Abs(expected)), $"{actual}; expected {expected}");

    /// <summary>The call turns element i, given its old value, into the expected one, and spares its neighbours.</summary>
    public static void Writes(int length, Action<ArraySegment<float>> call, Func<int, double, double> expected, double tolerance = 1e-4)
    {
        const int Margin = 9;
        float[] before = Values(length + (2 * Margin), 99);
        float[] after = [.. before];
        call(new(after, Margin, length));
        Same(before[..Margin], after[..Margin]);
        Same(before[^Margin..], after[^Margin..]);
        for (int i = 0; i < length; i++)
        {
            Near(expected(i, before[Margin + i]), after[Margin + i], tolerance);
        }
    }

    /// <summary>The managed memory that a second call takes.</summary>
    public static long BytesAllocated(Action call)
    {
        call();
        long before = GC.GetAllocatedBytesForCurrentThread();
        call();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    public static void Throws<T>(string words, Action call)
        where T : Exception
    {
        try
        {
            call();
        }
        catch (T error)
        {
            That(error.Message.Contains(words, StringComparison.Ordinal), $"\"{error.Message}\" lacks \"{words}\"");
            return;
        }
        That(false, $"no {typeof(T).Name} with \"{words}\"");
    }

    public static void Refused(string words, Action call) => Throws<ArgumentException>(words, call);

    public static void That(bool condition, string complaint)
    {
        if (!condition)
        {
            throw new InvalidOperationException(complaint);
        }
    }
}
