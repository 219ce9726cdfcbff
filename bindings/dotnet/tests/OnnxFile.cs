using System.Runtime.InteropServices;
using System.Text;

namespace Lanemath.Tests;

/// <summary>Writes small ONNX files. Each part is a field of onnx.proto's GraphProto.</summary>
internal static class OnnxFile
{
    public const int Float = 1, Int64 = 7, Bool = 9, Float16 = 10;

    public static byte[] Model(params byte[][] parts) =>
        [.. Number(1, 8), .. Text(2, "tests"), .. Nested(7, parts), .. Nested(8, Number(2, 17)), .. Nested(14, Text(1, "é"), Text(2, "ü"))];

    /// <summary>An extent is a number, or the name of a free size.</summary>
    public static byte[] Input(string name, int type, params object[] shape) => Value(11, name, type, shape);

    public static byte[] Output(string name, int type, params object[] shape) => Value(12, name, type, shape);

    public static byte[] Node(string type, string output, params string[] inputs) =>
        Nested(1, [.. inputs.Select(input => Text(1, input)), Text(2, output), Text(3, $"make {output}"), Text(4, type)]);

    public static byte[] Weight(string name, float[] values, params int[] shape) =>
        Nested(5, [.. shape.Select(extent => Number(1, extent)), Number(2, Float), Text(8, name), Nested(9, MemoryMarshal.AsBytes<float>(values).ToArray())]);

    private static byte[] Value(int field, string name, int type, object[] shape)
    {
        byte[][] extents = [.. shape.Select(extent => Nested(1, extent is int size ? Number(1, size) : Text(2, (string)extent)))];
        return Nested(field, Text(1, name), Nested(2, Nested(1, Number(1, type), Nested(2, extents))));
    }

    private static byte[] Number(int field, int value) => [.. Varint(field << 3), .. Varint(value)];

    private static byte[] Text(int field, string text) => Nested(field, Encoding.UTF8.GetBytes(text));

    private static byte[] Nested(int field, params byte[][] parts) =>
        [.. Varint((field << 3) | 2), .. Varint(parts.Sum(part => part.Length)), .. parts.SelectMany(part => part)];

    private static byte[] Varint(int value) => value < 128 ? [(byte)value] : [(byte)(value | 128), .. Varint(value >> 7)];
}
